"""The commands in a Kaldi `wav.scp`, read for their file and channel. None is ever run."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from idiovox.errors import InputError
from idiovox.formats.fields import channel_number, quoted


class _Program(NamedTuple):
    """The options that only change how the sound is stored, or its level.

    Any other might change the sound or its timing, which we would then get wrong.
    """

    flags: list[str]
    valued: list[str]
    joins_options: bool = True  # as getopt does: `-cds`, `-r16000`, `--rate=16000`


def _program(flags: str, valued: str = "", joins_options: bool = True) -> _Program:
    return _Program(flags.split(), valued.split(), joins_options)


_PROGRAMS = {
    "cat": _program(""),
    "flac": _program("-c -d -f -s --decode --force --silent --stdout --totally-silent"),
    "sph2pipe": _program("-p -u -a", "-f -c"),
    "sox": _program(
        # A digit is the level of -V, or an old release's bytes a sample.
        "-q -D -G -R -V -s -0 -1 -2 -3 -4 --guard --norm --no-dither --ignore-length",
        "-t -r -b -c -e -v --type --rate --bits --channels --encoding --vol --volume",
    ),
    "ffmpeg": _program(
        "-y -vn -nostdin -nostats -hide_banner",
        "-i -f -v -loglevel -ar -ac -ab -b:a -acodec -c:a -codec:a -sample_fmt -threads "
        "-map_channel",
        joins_options=False,
    ),
}
_SOX_EFFECTS = {"rate", "channels", "remix", "dither", "downsample", "gain", "norm", "vol"}
_SOX_EFFECT_ARGUMENT = re.compile(r"-[a-zA-Z]|-?[\d.]+(?:k|dB)?")
_STANDARD_STREAMS = frozenset({"-", "pipe:", "pipe:0", "pipe:1", "/dev/stdin", "/dev/stdout"})


class _Stage(NamedTuple):
    file: str
    channel: int | None


def read_pipe(command: str, where: str) -> tuple[str, int | None]:
    """The file that a command ending in `|` reads, and the channel that it keeps."""
    split = shlex.split if any(mark in command for mark in "'\"\\") else str.split  # far quicker
    try:
        first, *later = (_stage(split(stage)) for stage in command.rstrip("| ").split("|"))
        file = first.file
        if not file or file in _STANDARD_STREAMS or any(mark in file for mark in ("`", "$(")):
            raise ValueError("no file")
        if any(stage.file not in _STANDARD_STREAMS for stage in later):
            raise ValueError("several files")
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{where}: commands are never run, and {quoted(command)} is not a plain conversion by "
            f"{', '.join(_PROGRAMS)}; write its output to a file and list that"
        ) from error
    return file, next((stage.channel for stage in (first, *later) if stage.channel), None)


def _stage(words: list[str]) -> _Stage:
    executable, *arguments = (word for word in words if word != "2>/dev/null")
    name = executable.rpartition("/")[2]
    channel = None
    if name == "sox":
        arguments, channel = _without_sox_effects(arguments)
    options, operands = _split(arguments, _PROGRAMS[name])
    if name == "sph2pipe":
        channel = options.get("-c")
    if name == "ffmpeg":
        operands.insert(0, options["-i"])
        if "-map_channel" in options:  # FILE.STREAM.CHANNEL, each from 0
            channel = str(int(options["-map_channel"].rpartition(".")[2]) + 1)
    file, *outputs = operands
    if len(outputs) > 1 or not _STANDARD_STREAMS.issuperset(outputs):
        raise ValueError("several files, or an effect that we can't reproduce")
    if channel and not channel_number(channel):
        raise ValueError("no one channel")
    return _Stage(file, channel_number(channel or ""))


def _without_sox_effects(arguments: list[str]) -> tuple[list[str], str | None]:
    """What stands before the effects, and the channel that `remix` keeps."""
    start = next((i for i, word in enumerate(arguments) if word in _SOX_EFFECTS), len(arguments))
    effect, remixed = None, []
    for word in arguments[start:]:
        if word in _SOX_EFFECTS:
            effect = word
        elif effect == "remix":
            remixed.append(word)
        elif not _SOX_EFFECT_ARGUMENT.fullmatch(word):
            raise ValueError("an effect that we can't reproduce")
    return arguments[:start], " ".join(remixed) or None


def _split(arguments: list[str], program: _Program) -> tuple[dict[str, str], list[str]]:
    """The value of each option that has one, and the operands."""
    options, operands = {}, []
    words = iter(arguments)
    for word in words:
        if word == "-" or not word.startswith("-"):
            operands.append(word)
            continue
        for option, value in _options_in(word, program):
            if option == "-i" and option in options:
                raise ValueError("several files")
            if option in program.valued:
                options[option] = value or next(words, "")
            elif option not in program.flags:
                raise ValueError("an unknown option")
    return options, operands


def _options_in(word: str, program: _Program) -> Iterator[tuple[str, str]]:
    """Each option in a word such as `-qr16000`, with any value that is joined to it."""
    if not program.joins_options:
        yield word, ""
    elif word.startswith("--"):
        option, _, value = word.partition("=")
        yield option, value
    else:
        letters = iter(word.removeprefix("-"))
        for letter in letters:
            option = f"-{letter}"
            yield option, "".join(letters) if option in program.valued else ""
