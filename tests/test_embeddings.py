"""The user's own embedding: on real audio with a tiny network, and trained on made-up speakers."""

import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from made_up_corpus import made_up, manifest, rows
from networks import made_up_samples, made_up_vector, write_network

import idiovox
from idiovox.embeddings import embedders_for, with_embeddings
from idiovox.errors import InputError, SetupError
from idiovox.frontend.diarisation.result import Diarisation
from idiovox.frontend.embedders import NetworkEmbedder
from idiovox.frontend.pipeline import FrontEnd
from idiovox.frontend.source import Source
from idiovox.frontend.speaker_network import SpeakerNetwork
from idiovox.library.derived import _decode, _encode
from idiovox.recipes import load_recipe
from idiovox.recording import Entry, Recording, Selection
from idiovox.studies.experiments import run_experiment
from idiovox.systems.embedding import Embedding

READY_MADE = 'kind = "ready-made-embedding", file = "vectors.npz"'
NETWORK = 'kind = "onnx-embedding", file = "tiny.onnx", convention = "wespeaker"'
PITCH_ONLY = (
    'folds = 2\n[systems.pitch]\nanswer = "voice"\nkind = "cosine"\nfeatures.kind = "pitch-level"'
)


def write_recipe(folder, features, base='extends = "default"'):
    own = f'[systems.embedding]\nanswer = "voice"\nkind = "cosine"\nfeatures = {{ {features} }}'
    (path := folder / "recipe.toml").write_text(f"{base}\n{own}\n")
    return path


@pytest.fixture
def front_end(model, tmp_path):
    def build(features, *entries):
        recipe = load_recipe(write_recipe(tmp_path, features))
        found = embedders_for(recipe, tmp_path, entries)
        own = tuple(each for each in found if not isinstance(each, SpeakerNetwork))
        return replace(model.front_end, embedders=own)

    return build


@pytest.fixture
def anna(examples):
    return Recording(examples / "anna-1.opus")


def test_windows_are_cached_and_follow_a_crop(front_end, anna, tmp_path, monkeypatch):
    write_network(tmp_path / "tiny.onnx")
    own = front_end(NETWORK)
    analysis = own.analyse(anna)
    (whole,) = analysis.embeddings
    assert whole.vectors.shape == (round(analysis.speech_seconds / 3), 80)

    (part,) = analysis.crop([(5, 15)]).embeddings
    inside = (whole.anchors[:, 0] > 5) & (whole.anchors[:, 0] < 15)
    assert 2 <= inside.sum() <= 4
    np.testing.assert_array_equal(part.vectors, whole.vectors[inside])
    np.testing.assert_array_equal(_decode(_encode(part)).vectors, part.vectors)

    monkeypatch.delattr(NetworkEmbedder, "_embed")
    np.testing.assert_array_equal(own.analyse(anna).embeddings[0].vectors, whole.vectors)


def test_windows_hear_nothing_outside_the_selection(front_end, anna, tmp_path, monkeypatch):
    write_network(tmp_path / "tiny.onnx")
    own = front_end(NETWORK)
    analysis = own.analyse(replace(anna, selection=Selection(spans=((5, 9), (15, 20)))))
    samples = Source(anna).samples.copy()
    for start, stop in (0, 4), (10, 14), (21, 999):
        samples[start * 16000 : stop * 16000] = np.nan
    spoiled = Source(Recording(samples=samples, sample_rate=16000))
    monkeypatch.setattr(Source, "samples", samples)
    before, after = own.embedders[0].add(analysis, spoiled).embeddings
    np.testing.assert_array_equal(after.vectors, before.vectors)


def test_a_network_from_the_hub(front_end, anna, tmp_path, monkeypatch):
    expected = front_end(NETWORK.replace("tiny", write_network(tmp_path / "own.onnx").stem))
    expected = expected.analyse(anna).embeddings[0].vectors
    write_network(tmp_path / "models/someone/tiny/tiny.onnx")
    monkeypatch.setenv("IDIOVOX_MODELS", str(tmp_path / "models"))
    found = front_end(NETWORK + ', hub = "someone/tiny"').analyse(anna)
    np.testing.assert_array_equal(found.embeddings[0].vectors, expected)


def test_a_changed_missing_or_moved_network(model, front_end, anna, tmp_path):
    path = write_network(tmp_path / "tiny.onnx")
    own = replace(model, front_end=front_end(NETWORK), recipe=load_recipe(tmp_path / "recipe.toml"))
    expected = own.analyse(anna).embeddings[0].vectors
    moved = path.rename(tmp_path / "moved.onnx")
    with pytest.raises(SetupError, match=r"tiny\.onnx: no such file"):
        own.analyse(anna)
    write_network(path, "ReduceMax")
    with pytest.raises(SetupError, match=r"tiny\.onnx: this is not the embedding network"):
        own.analyse(anna)
    with pytest.raises(InputError, match="not the network"):
        with_embeddings(own, path)
    found = with_embeddings(own, moved).analyse(anna)
    np.testing.assert_array_equal(found.embeddings[0].vectors, expected)


@pytest.mark.parametrize(
    ("shape", "cause"), [(None, "not an ONNX"), ("B, T", "one input"), ("B, 80, T", "any number")]
)
def test_an_unfit_network_is_refused_at_once(front_end, tmp_path, shape, cause):
    path = tmp_path / "tiny.onnx"
    write_network(path, shape=shape) if shape else path.write_text("weights")
    with pytest.raises(InputError, match=rf"tiny\.onnx: .*{cause}"):
        front_end(NETWORK)


def test_the_model_never_takes_the_place_of_the_embeddings(run, tmp_path):
    (vectors := tmp_path / "vectors.ark").write_text("a [ 1 2 ]")
    done = run("embeddings", tmp_path / "model", vectors, "-o", vectors)
    assert done.code == 2 and "one of the inputs" in done.err


@pytest.mark.parametrize(
    ("metadata", "convention"),
    [
        ({"framework": "wespeaker", "normalize_samples": "0"}, "wespeaker"),
        ({"framework": "3D-Speaker"}, "3d-speaker"),
        ({"normalize_samples": "1"}, "3d-speaker"),
    ],
)
def test_the_metadata_gives_the_convention(front_end, tmp_path, metadata, convention):
    write_network(tmp_path / "tiny.onnx", **metadata)
    (embedder,) = front_end('kind = "onnx-embedding", file = "tiny.onnx"').embedders
    assert embedder.convention == convention


@pytest.mark.parametrize(
    ("metadata", "given", "cause"),
    [
        ({}, None, "give its convention"),
        ({}, "kaldi", "must be wespeaker or 3d-speaker"),
        ({"framework": "3d-speaker"}, "wespeaker", "contradict"),
        ({"normalize_samples": "0"}, "3d-speaker", "contradict"),
        ({"framework": "wespeaker", "normalize_samples": "1"}, None, "contradict"),
        ({"framework": "nemo"}, "wespeaker", "framework=nemo"),
        ({"sample_rate": "44100"}, "wespeaker", "sample_rate=44100"),
    ],
)
def test_a_convention_is_never_guessed_or_contradicted(tmp_path, metadata, given, cause):
    path = write_network(tmp_path / "tiny.onnx", **metadata)
    with pytest.raises(InputError, match=rf"tiny\.onnx: .*{cause}"):
        NetworkEmbedder.of("tiny", str(path), "", given)


@pytest.mark.parametrize(("rate", "band"), [(8000, 57), (16000, 43)])
def test_a_network_is_fed_its_own_rate(tmp_path, rate, band):
    """Of 80 mel bands from 20 Hz, 2 kHz lies in the 57th up to 4 kHz, and the 43rd up to 8 kHz."""
    path = write_network(tmp_path / "tiny.onnx", sample_rate=str(rate))
    time = np.arange(48000) / 16000
    beep = np.sin(2 * np.pi * 2000 * time) * np.sin(np.pi * (time - 1).clip(0, 1)) ** 2
    samples = (beep + np.random.default_rng(0).normal(0, 0.01, len(time))).astype(np.float32)
    embedder = NetworkEmbedder.of("tiny", str(path), "", "wespeaker")
    during, before = embedder._embed(path, samples, [np.arange(90, 200), np.arange(90)])
    assert (during - before).argmax() + 1 == band


def test_a_runtime_that_computes_the_network_differently(front_end, anna, tmp_path):
    write_network(tmp_path / "tiny.onnx")
    own = front_end(NETWORK)
    (embedder,) = own.embedders
    expected = own.analyse(anna).embeddings[0].vectors

    def vectors(probe):
        changed = replace(own, embedders=(replace(embedder, probe=probe),))
        return changed.analyse(anna).embeddings[0].vectors

    with pytest.raises(SetupError, match=r"tiny\.onnx: ONNX Runtime .* differently"):
        vectors(embedder.probe * np.linspace(0.97, 1.03, 80))
    for probe in embedder.probe * 1.0001, np.zeros(0):  # rounding, and a model without one
        np.testing.assert_array_equal(vectors(probe), expected)


def test_ready_made_embeddings_belong_to_whole_recordings(front_end, anna, examples, tmp_path):
    np.savez(tmp_path / "vectors.npz", **{"anna-1": [3, 4], "start": [0, 1]})
    start = replace(anna, selection=Selection(spans=((0, 10),)))
    own = front_end(READY_MADE, Entry("whole", anna), Entry("start", start))
    features, whole = Embedding("vectors.npz"), own.analyse(anna)
    assert features.vector(features.statistics(whole)) == pytest.approx([0.6, 0.8])
    assert features.vector(features.statistics(own.analyse(start))) == pytest.approx([0, 1])
    assert features.statistics(whole.crop([(0, np.inf)])) is not None
    assert features.statistics(whole.excerpt(whole.speech_seconds - 2, 0.5)) is None

    namesake = Recording(tmp_path / "anna-1.opus", transcript=examples / "beth-1.txt")
    shutil.copy(examples / "beth-1.opus", namesake.path)
    for other in namesake, replace(anna, selection=Selection(spans=((0, 12),))):
        assert features.statistics(analysis := own.analyse(other)) is None
        assert "no ready-made embedding" in analysis.warnings[-1]
    with pytest.raises(InputError, match="'anna-1' names several recordings"):
        front_end(READY_MADE, Entry("one", anna), Entry("two", namesake))
    with pytest.raises(InputError, match="none of its keys"):
        front_end(READY_MADE, Entry("one", Recording(examples / "beth-1.opus")))


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Made-up speakers 0 to 19, in files that only stand in for audio."""

    def hear(self, recording):
        return Diarisation(Source(recording), made_up(recording.name), [], self.embedders)

    monkeypatch.setattr(FrontEnd, "hear", hear)
    monkeypatch.setattr(Diarisation, "one_speaker", lambda self, *_: self.selected())
    monkeypatch.setattr(Diarisation, "voices", ())
    (tmp_path / "clean").mkdir()
    for row in rows("clean", range(20), 3):
        (tmp_path / row["path"]).write_text(row["id"])
    return manifest(tmp_path / "train.csv", rows("clean", range(12), 3))


def test_a_ready_made_embedding_is_calibrated_and_fused(corpus, tmp_path, caplog):
    ids = [row["id"] for row in rows("clean", range(20), 3)]
    np.savez(tmp_path / "vectors.npz", **{name: made_up_vector(name) for name in ids[1:48]})
    recipe = write_recipe(tmp_path, READY_MADE, PITCH_ONLY)
    idiovox.train(corpus, recipe=recipe, jobs=1).save(trained := tmp_path / "model.safetensors")
    assert "no embedding was taken for '0-0-0'" in caplog.text

    a, again, b = (tmp_path / f"clean/{name}.wav" for name in ("16-0-0", "16-1-0", "18-0-0"))
    before = idiovox.compare(a, again, model=trained)
    assert before.log10_lr["embedding"] is None
    assert before.log10_lr["overall"] is not None
    assert any("no ready-made embedding" in warning for warning in before.warnings)

    np.savez(tmp_path / "new.npz", **{name: made_up_vector(name) for name in ids[48:]})
    model = with_embeddings(trained, tmp_path / "new.npz", a, again, b)
    same, different = (idiovox.compare(a, other, model=model).log10_lr for other in (again, b))
    assert same["embedding"] > 0.5 > -0.5 > different["embedding"]
    assert same["overall"] > before.log10_lr["overall"]
    assert different["overall"] < 0

    # Calibration met no recording this short, so a true embedding of one says nothing.
    whole = model.analyse(Recording(a))
    short = whole.excerpt(3.5)
    assert (
        model.speaker([replace(short, embeddings=whole.embeddings)]).profiles["embedding"] is None
    )

    np.savez(tmp_path / "new.npz", **{"16-0-0": [1, 2]})
    with pytest.raises(InputError, match="have 2 numbers, and the model's 24"):
        with_embeddings(trained, tmp_path / "new.npz", a)


def test_a_network_is_calibrated_on_excerpts_too(corpus, tmp_path, monkeypatch):
    samples = cache(made_up_samples)
    monkeypatch.setattr(Source, "samples", property(lambda source: samples(source.recording.path)))
    write_network(tmp_path / "tiny.onnx")
    recipe = write_recipe(tmp_path, NETWORK, PITCH_ONLY)
    idiovox.train(corpus, recipe=recipe, jobs=1).save(trained := tmp_path / "model.safetensors")
    model = idiovox.Model.load(trained)
    names = "16-0-0", "16-1-0", "18-0-0"
    analyses = [model.analyse(Recording(tmp_path / f"clean/{name}.wav")) for name in names]
    speakers = [model.speaker([analysis.excerpt(4, 0.5)]) for analysis in analyses]
    ratios = model.log_ratios(model.trials(speakers, np.array([[0, 1], [0, 2]])))
    for same, different in ratios["embedding"], ratios["overall"]:
        assert same > 0 > different


def test_an_experiment_takes_a_recipe_with_an_embedding(corpus, tmp_path):
    ids = [row["id"] for row in rows("clean", range(20), 3)]
    np.savez(tmp_path / "vectors.npz", **{name: made_up_vector(name) for name in ids})
    channel = '[systems.line]\nanswer = "channel"\nkind = "channel"'
    recipe = write_recipe(tmp_path, READY_MADE, f"{PITCH_ONLY}\n{channel}")
    others = manifest(tmp_path / "others.csv", rows("clean", range(12, 20), 3))
    (result,) = run_experiment(
        "combinations", corpus, tmp_path / "out", recipe=recipe, background=others, jobs=1
    ).values()
    assert list(result.rows) == [("pitch",), ("embedding",), ("pitch + embedding",)]
    assert result.rows["embedding",].eer < 5
