"""The format of a copy: frames, end to end, so that it grows as its transcript does.

A frame is a mark, two sizes, a head of JSON and a block of texts, both compressed. Its head either
lists the block's records, or describes the session; the last description counts.
"""

import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import orjson
from zstandard import ZstdCompressor, ZstdDecompressor, ZstdError

_MARK = b"\xffmemvet1"
_SIZES = struct.Struct("<II")


class About(NamedTuple):
    source: str
    name: str
    title: str
    parent: str
    folder: str
    project: str
    root: str
    branch: str
    failed_calls: list[list[int]]  # the keys of call and result, for the records that follow
    rewound: list[int]  # the keys of the records that the user took back
    is_fork: bool = False


class Frame(NamedTuple):
    about: About | None
    rows: list[list[Any]]  # each record's key, identity, role, time, failure, tool and size
    block: bytes

    def records(self) -> Iterator[tuple[tuple[Any, ...], str]]:
        """Each one's facts and text; none if the block is damaged."""
        try:
            data, start = ZstdDecompressor().decompress(self.block) if self.rows else b"", 0
        except ZstdError:
            return
        for *facts, size in self.rows:
            yield tuple(facts), data[start : start + size].decode(errors="replace")
            start += size


def frame_pack(frame: Frame, compressor: ZstdCompressor) -> bytes:
    head = compressor.compress(orjson.dumps([frame.about and list(frame.about), frame.rows]))
    return b"".join([_MARK, _SIZES.pack(len(head), len(frame.block)), head, frame.block])


def frames_read(data: bytes) -> Iterator[Frame]:
    """A frame that was torn or damaged hides no other."""
    decompressor, at = ZstdDecompressor(), -1
    while (at := data.find(_MARK, at + 1)) >= 0:
        start = at + len(_MARK) + _SIZES.size
        try:
            head, block = _SIZES.unpack_from(data, at + len(_MARK))
            about, rows = orjson.loads(decompressor.decompress(data[start : start + head]))
            frame = Frame(about and About(*about), rows, data[start + head : start + head + block])
        except (struct.error, ZstdError, ValueError, TypeError):
            continue
        yield frame


def copy_about(data: bytes) -> About | None:
    return next((f.about for f in reversed(list(frames_read(data))) if f.about), None)


def copy_keys(data: bytes) -> set[int]:
    return {row[0] for frame in frames_read(data) for row in frame.rows}


def copy_reworded(data: bytes, change: Callable[[str], str]) -> bytes:
    """The copy with its texts, title and branch passed through `change`. Its refs stay."""
    compressor, frames = ZstdCompressor(3, write_checksum=True), list(frames_read(data))

    def reworded(frame: Frame) -> Frame:
        if frame.about:
            title, branch = change(frame.about.title), change(frame.about.branch)
            return frame._replace(about=frame.about._replace(title=title, branch=branch))
        old = list(frame.records())
        new = [(facts, change(text)) for facts, text in old]
        if old and new == old:
            return frame
        rows = [[*facts, len(text.encode())] for facts, text in new]
        return Frame(None, rows, compressor.compress("".join(text for _, text in new).encode()))

    changed = list(map(reworded, frames))
    return data if changed == frames else b"".join(frame_pack(f, compressor) for f in changed)
