"""The commands in a Kaldi `wav.scp`, read for their file and channel. None is ever run."""

import shlex
from collections.abc import Collection

from idiovox.errors import InputError
from idiovox.formats.fields import channel_number, quoted

# Options that only change how the sound is stored, or its level: (those alone, those with a value).
# Any other might change the sound or its timing, which we would then get wrong.
_OPTIONS = {
    "cat": ("", ""),
    "flac": ("-c -d -s -cd -dc -cds -csd -dcs -dsc -scd -sdc --decode --silent --stdout", ""),
    "sph2pipe": ("-p -u -a", "-f -c"),
    "sox": ("-q -D -G -R -V -V0 -V1 -s", "-t -r -b -c -e -v --type --rate --bits --channels --vol"),
    "ffmpeg": (
        "-y -vn -nostdin -nostats -hide_banner",
        "-i -f -v -loglevel -ar -ac -ab -acodec -c:a -sample_fmt -threads -map_channel",
    ),
}
_STANDARD_STREAMS = frozenset({"-", "pipe:", "pipe:0", "pipe:1", "/dev/stdin", "/dev/stdout"})


def read_pipe(command: str, where: str) -> tuple[str, int | None]:
    """The file that a command ending in `|` reads, and the channel that it keeps."""
    split = shlex.split if any(mark in command for mark in "'\"\\") else str.split  # far quicker
    try:
        stages = [_stage(split(stage)) for stage in command.rstrip("| ").split("|")]
        (file, _), *later = stages
        if not file or file in _STANDARD_STREAMS or any(mark in file for mark in ("`", "$(")):
            raise ValueError("no file")
        if any(source not in _STANDARD_STREAMS for source, _ in later):
            raise ValueError("several files")
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{where}: commands are never run, and {quoted(command)} is not a plain conversion by "
            f"{', '.join(_OPTIONS)}; write its output to a file and list that"
        ) from error
    return file, next((channel for _, channel in stages if channel), None)


def _stage(words: list[str]) -> tuple[str, int | None]:
    program, *arguments = (word for word in words if word != "2>/dev/null")
    program = program.rpartition("/")[2]
    flags, valued = _OPTIONS[program]
    options, operands = _split(arguments, flags.split(), valued.split())
    channel = options.get("-c") if program == "sph2pipe" else None
    if program == "ffmpeg":
        operands.insert(0, options["-i"])
        if "-map_channel" in options:
            channel = str(int(options["-map_channel"].rpartition(".")[2]) + 1)
    file, *rest = operands
    if rest and rest[0] in _STANDARD_STREAMS:
        del rest[0]
    if program == "sox":
        effects, rest = _split(rest, ("dither", "downsample"), ("remix", "rate", "channels"))
        channel = effects.get("remix")
    if rest or (channel and not channel_number(channel)):
        raise ValueError("an effect that we can't reproduce")
    return file, channel_number(channel or "")


def _split(
    arguments: list[str], flags: Collection[str], valued: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """The values of the known options, and every word that is no part of one."""
    options, others = {}, []
    words = iter(arguments)
    for word in words:
        if word in valued:
            if word == "-i" and word in options:
                raise ValueError("several files")
            options[word] = next(words, "")
        elif word not in flags:
            others.append(word)
    return options, others
