"""Make format-1.tar.xz and answers.json, from espeak-ng's speech, with the code of release 0.1.0.

git worktree add /tmp/old 1de3547 && PYTHONPATH=/tmp/old/src python tests/released/make.py
"""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from idiovox.model.training import train_model
from onnx import helper, numpy_helper

import idiovox
from idiovox.frontend.pipeline import FrontEnd
from idiovox.inputs import as_entries
from idiovox.model.file import FORMAT_VERSION
from idiovox.model.sides import load_sides
from idiovox.recipes import load_recipe

HERE = Path(__file__).parent
EXAMPLES = HERE.parent.parent / "examples"
PAIRS = [
    ("anna-1.opus", "anna-2.opus"),
    ("anna-1.opus", "beth-1.opus"),
    ("adam-3.wav", "zoe-2.wav"),
]
VOICES = ["m1", "f1", "m2", "f2", "m3", "f3", "m4", "f4"]
WORDS = """the and a to of in it was that he she had with for not but you we they his her
about because people little water father measure station choice good house very would never
understand morning through young boy voice just think show""".split()  # noqa: SIM905
FEW_WORDS = 14  # in each recording that the archive holds, as audio is most of its size
WEIGHT_STEPS = 31  # on each side of zero


def small_aligner():
    """The shipped aligner with its weights in 6 bits, which makes it a sixth as large in xz."""
    network = onnx.load_from_string(idiovox.Model.load().front_end.aligner.tobytes())
    graph = network.graph
    for tensor in [each for each in graph.initializer if len(each.dims) == 3]:
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        step = np.abs(weights).max(axis=(1, 2), keepdims=True) / WEIGHT_STEPS + 1e-12
        steps = np.rint(weights / step).astype(np.int8)
        tensor.CopyFrom(numpy_helper.from_array(steps, f"{name}.steps"))
        graph.initializer.append(numpy_helper.from_array(step, f"{name}.step"))
        cast = helper.make_node("Cast", [tensor.name], [f"{name}.real"], to=onnx.TensorProto.FLOAT)
        graph.node.insert(0, cast)
        graph.node.insert(1, helper.make_node("Mul", [f"{name}.real", f"{name}.step"], [name]))
    return np.frombuffer(network.SerializeToString(), np.uint8)


def write_text(path, speaker, session, count):
    usage = np.random.default_rng(speaker).lognormal(0, 0.6, len(WORDS))
    words = np.random.default_rng([speaker, session]).choice(WORDS, count, p=usage / usage.sum())
    clauses = np.array_split(words, count // 7)
    path.write_text(", ".join(" ".join(clause) for clause in clauses) + ".\n")
    return path


def speak(name, speaker, session, words=32):
    text = write_text(Path(f"{name}.txt"), speaker, session, words)
    pitch, speed = np.random.default_rng(speaker).uniform((25, 135), (75, 185))
    voice = f"en-us+{VOICES[speaker % len(VOICES)]}"
    options = ["-v", voice, "-p", f"{pitch + 3 * session:.0f}", "-s", f"{speed + 4 * session:.0f}"]
    subprocess.run(["espeak-ng", *options, "-f", text, "-w", f"{name}.wav"], check=True)
    return Path(f"{name}.wav")


def manifest(name, speakers, make):
    rows = ["path,speaker,session,sex"]
    for speaker in speakers:
        for session in range(2):
            path = make(f"{name}-{speaker}-{session}", speaker, session)
            rows.append(f"{path},{name}{speaker},{session},{'mf'[speaker % 2]}")
    Path(f"{name}.csv").write_text("\n".join(rows))
    return Path(f"{name}.csv")


def make_models():
    def write(name, speaker, session):
        return write_text(Path(f"{name}.txt"), speaker, session, 150)

    front_end = FrontEnd(small_aligner())
    entries = as_entries(manifest("spoken", range(12), speak))
    entries += as_entries(manifest("written", range(12), write))
    pools = load_sides(entries, front_end, 1)
    for name, recipe in {"trained": "recipe-default.toml", "paper": "recipe-paper.toml"}.items():
        model = train_model(*pools, load_recipe(str(HERE / recipe)), front_end, "espeak voices", 1)
        model.save(f"{name}.safetensors")
    others = manifest("other", range(12, 28), speak)
    idiovox.adapt(others, model="trained.safetensors", jobs=1).save("adapted.safetensors")


def answers_of(model):
    """Real speech is far from what these models know, so one pair is of synthetic voices."""
    Path("trials.txt").write_text("".join(f"{Path(a).stem} {Path(b).stem}\n" for a, b in PAIRS))
    Path("pairs.csv").write_text("\n".join(["path", *{name for pair in PAIRS for name in pair}]))
    raw = idiovox.score("pairs.csv", trials="trials.txt", model=model, raw=True, jobs=1).columns
    return [
        {
            "pair": pair,
            "raw": {
                name.removeprefix("raw_"): None if np.isnan(s[row]) else round(float(s[row]), 4)
                for name, s in raw.items()
            },
            "log10_lr": idiovox.compare(*pair, model=model).log10_lr,
        }
        for row, pair in enumerate(PAIRS)
    ]


def make_library():
    library = idiovox.Library("library.sqlite", model="trained.safetensors")
    library.enroll("Adam", speak("adam-1", 30, 0, FEW_WORDS), speak("adam-2", 30, 1, FEW_WORDS))
    library.enroll("Zoë", speak("zoe-1", 31, 0, FEW_WORDS))
    return {
        "speakers": [vars(speaker) for speaker in library.speakers()],
        "log10_lr": {n: library.verify(n, "adam-3.wav").log10_lr for n in ("Adam", "Zoë")},
    }


def main():
    assert FORMAT_VERSION == 1, "run this with the released code"
    make_models()
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    speak("adam-3", 30, 2, FEW_WORDS)
    speak("zoe-2", 31, 1, FEW_WORDS)
    models = ["trained", "adapted", "paper"]
    answers = {name: answers_of(f"{name}.safetensors") for name in models}
    answers["library"] = make_library()
    (HERE / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
    files = [*(f"{name}.safetensors" for name in models), "library.sqlite"]
    with tarfile.open(HERE / "format-1.tar.xz", "w:xz") as archive:
        for file in [*files, "adam-3.wav", "adam-3.txt", "zoe-2.wav", "zoe-2.txt"]:
            archive.add(file)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["IDIOVOX_CACHE"] = folder
        main()
