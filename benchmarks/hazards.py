"""Real music and other languages: `python -m benchmarks.hazards PACKAGES WORK`.

PACKAGES is a folder into which the Debian packages listed in docs/accuracy.md were unpacked.
"""

import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from idiovox.analysis import Analysis
from idiovox.errors import InputError
from idiovox.formats.audio.reading import encode_wav, read_audio
from idiovox.frontend.text.phonotactics import foreign_share
from idiovox.metrics import cllr
from idiovox.model.core import shipped_model
from idiovox.recording import SAMPLE_RATE, Recording
from idiovox.runtime.jobs import run_all

VOICES = {
    "Czech 1": "games/fillets-ng/sound/*/cs/*-m-*.ogg",
    "Czech 2": "games/fillets-ng/sound/*/cs/*-v-*.ogg",
    "Dutch 1": "games/fillets-ng/sound/*/nl/*-m-*.ogg",
    "Dutch 2": "games/fillets-ng/sound/*/nl/*-v-*.ogg",
    "French 1": "asterisk/sounds/fr_CA_f_June/*.g722",
    "French 2": "asterisk/sounds/fr/*.gsm",
    "Italian 1": "asterisk/sounds/it_IT_m_Carlo/*.g722",
    "Italian 2": "asterisk/sounds/it_IT_f_Menardi/*.wav",
    "Russian": "asterisk/sounds/ru_RU_f_IvrvoiceRU/*.g722",
    "Spanish 1": "asterisk/sounds/es_MX_f_Allison/*.g722",
    "Spanish 2": "asterisk/sounds/es/*.gsm",
}
RECORDINGS, SECONDS = 3, 60  # of each voice
MUSIC = (
    "asterisk/moh/*.g722",
    "games/*/music/**/*.ogg",
    "games/xmoto/Textures/Musics/*.ogg",
    "hyperrogue/music/*.ogg",
)
MUSIC_SECONDS = 120


def recordings_of(files: list[Path]) -> Iterator[np.ndarray]:
    """Sentences in a row, a quarter of a second apart."""
    sentences: list[np.ndarray] = []
    for file in files:
        if 2 < len(samples := read_audio(file).mean(axis=1)) / SAMPLE_RATE < 20:
            sentences += [samples, np.zeros(SAMPLE_RATE // 4, np.float32)]
        if sum(map(len, sentences)) > SECONDS * SAMPLE_RATE:
            yield np.concatenate(sentences)
            sentences = []


def analysed(files: list[Path], transcript: str) -> list[Analysis]:
    jobs = [(Recording(file, transcript=transcript),) for file in files]
    return run_all(shipped_model().front_end.analyse, jobs, "Analysing")


def languages(packages: Path, work: Path) -> None:
    model, files = shipped_model(), {}
    for voice, pattern in VOICES.items():
        found = recordings_of(sorted(packages.glob(pattern)))
        for number, samples in zip(range(RECORDINGS), found, strict=False):
            (file := work / f"{voice} {number}.wav").write_bytes(encode_wav(samples))
            files[file] = voice
    voices, pairs = np.array([*files.values()]), np.array([*combinations(range(len(files)), 2)])
    same = voices[pairs[:, 0]] == voices[pairs[:, 1]]
    for transcript in ("recognise", "none"):
        analyses = analysed(list(files), transcript)
        ratios = model.log_ratios(model.trials([model.speaker([a]) for a in analyses], pairs))
        overall = np.exp(ratios["overall"])
        print(
            f"{transcript}: {sum(foreign_share(a) >= 0.5 for a in analyses)} of {len(files)} "
            f"noticed; `words` answers {np.isfinite(ratios['words']).sum()} pairs and `style` "
            f"{np.isfinite(ratios['style']).sum()}; the highest of {np.sum(~same)} pairs of "
            f"strangers is {np.nanmax(overall[~same]):.1f}, and the median of {same.sum()} true "
            f"pairs {np.nanmedian(overall[same]):.1f}; Cllr {cllr(ratios['overall'], same):.2f}"
        )


def music(packages: Path, work: Path) -> None:
    files = []
    for number, piece in enumerate(sorted({f for each in MUSIC for f in packages.glob(each)})):
        try:
            samples = read_audio(piece)[: MUSIC_SECONDS * SAMPLE_RATE]
        except InputError:  # FFmpeg refuses a few files' tags
            continue
        (file := work / f"music {number}.wav").write_bytes(encode_wav(samples))
        files.append(file)
    for transcript in ("recognise", "none"):
        seconds = np.array([each.speech_seconds for each in analysed(files, transcript)])
        print(
            f"{transcript}: {np.sum(seconds >= 3)} of {len(files)} pieces pass for 3 s of speech "
            f"or more, at most {seconds.max():.0f} s"
        )


if __name__ == "__main__":
    share, folder = Path(sys.argv[1], "usr/share"), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    languages(share, folder)
    music(share, folder)
