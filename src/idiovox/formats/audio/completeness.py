"""What a file's own bytes say about whether all of it is there. FFmpeg keeps quiet about these."""

import os
import uuid
from typing import BinaryIO, Literal, NamedTuple

_HEAD_BYTES = 65_536
_MAX_OGG_PAGE = 65_307  # bytes
_OGG_PAGE_START = b"OggS\0"
_OGG_HEADER_BYTES = 27  # the last of them counts the segments, whose sizes follow
_OGG_FLAGS_AT, _OGG_END_OF_STREAM = 5, 0x04
_ASF_FILE_PROPERTIES = uuid.UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le
_MATROSKA_SEGMENT = bytes.fromhex("18538067")


class Completeness(NamedTuple):
    share_held: float = 1.0  # of the size that the header states
    lacks_end_mark: bool = False


def check_completeness(file: BinaryIO) -> Completeness:
    """Look at both ends of the file, and leave it at its start."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - 2 * _MAX_OGG_PAGE))
    tail = file.read()
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if head.startswith(_OGG_PAGE_START):
        return Completeness(lacks_end_mark=not _has_last_ogg_page(tail))
    stated = _stated_size(head)
    if stated is None or stated <= size or _is_placeholder(stated):
        return Completeness()
    return Completeness(share_held=size / stated)


def _stated_size(head: bytes) -> int | None:
    def number(start: int, length: int, order: Literal["little", "big"]) -> int:
        return int.from_bytes(head[start : start + length], order)

    match head[:4]:
        case b"RIFF":  # WAV
            return 8 + number(4, 4, "little")
        case b"RIFX" | b"FORM":  # big-endian WAV, AIFF
            return 8 + number(4, 4, "big")
        case b"RF64" | b"BW64":
            return 8 + number(20, 8, "little")
        case b"riff":  # Wave64
            return number(16, 8, "little")
        case b".snd":  # AU: where the samples start, and their size
            return number(4, 4, "big") + number(8, 4, "big")
        case b"caff":  # chunks of a name and a size, up to the samples
            end = 8
            while end < len(head):
                is_data = head.startswith(b"data", end)
                end += 12 + number(end + 4, 8, "big")
                if is_data:
                    return end
        case b"\x30\x26\xb2\x75" if _ASF_FILE_PROPERTIES in head:  # WMA
            return number(head.index(_ASF_FILE_PROPERTIES) + 40, 8, "little")
        case b"\x1a\x45\xdf\xa3" if _MATROSKA_SEGMENT + b"\x01" in head:  # 01: a size of 7 bytes
            start = head.index(_MATROSKA_SEGMENT + b"\x01") + 5
            return start + 7 + number(start, 7, "big")
    return None


def _is_placeholder(size: int) -> bool:
    """A program that writes to a pipe can't go back, and leaves the greatest size that fits."""
    return size >= 2**48 or any(abs(size - limit) <= 2**24 for limit in (2**31, 2**32))


def _has_last_ogg_page(tail: bytes) -> bool:
    """Ogg states no length, but flags its last page. Anything may follow that, such as a tag."""
    _, found, rest = tail.rpartition(_OGG_PAGE_START)
    page = found + rest
    if not found or len(page) < _OGG_HEADER_BYTES:
        return False
    segments = page[_OGG_HEADER_BYTES - 1]
    body_start = _OGG_HEADER_BYTES + segments
    is_whole = len(page) >= body_start + sum(page[_OGG_HEADER_BYTES:body_start])
    return is_whole and bool(page[_OGG_FLAGS_AT] & _OGG_END_OF_STREAM)
