"""Reading a bz2 file from any offset.

A bz2 stream is a run of independent blocks, each starting with a 48-bit mark at an arbitrary bit. A block is cut out,
wrapped as a stream of its own and handed to the decompressor, which verifies its checksum.
"""

import bz2
import io
import re
from collections.abc import Iterator
from itertools import product

import indexed_bzip2
import numpy as np
import pyarrow as pa

_BLOCK, _END = 0x314159265359, 0x177245385090
_HEADER_BITS, _MARK_BITS, _CHECKSUM_BITS = 32, 48, 32
_MAX_BLOCK_SYMBOLS = 900_000
_MAX_BLOCK_BYTES = 4 << 20
_WINDOW_BYTES = 1 << 19
_LOOKAHEAD_BYTES = 24
_SEAL = b"\0end of block\0"
_SEALING_STREAM = bz2.compress(_SEAL)
_STREAM_START = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)")


class _Source:
    """A file read in a few large requests, which is what an object store needs."""

    def __init__(self, file: pa.NativeFile) -> None:
        self._file = file
        self._offset = 0
        self._held = b""
        self.size: int = file.size()

    def read(self, offset: int, count: int) -> bytes:
        stop = min(offset + count, self.size)
        if offset < self._offset or stop > self._offset + len(self._held):
            self._offset = max(offset - _WINDOW_BYTES, 0)  # the block in hand may start in the window before
            self._held = self._file.read_at(min(stop + 4 * _WINDOW_BYTES, self.size) - self._offset, self._offset)
        return self._held[offset - self._offset : stop - self._offset]


def _bits(data: bytes, start: int, count: int) -> int:
    """`count` bits from bit `start`, as a number. Bits past the end are zeros."""
    first, last = start // 8, -(-(start + count) // 8)
    return int.from_bytes(data[first:last].ljust(last - first, b"\0")) >> (8 * last - start - count) & (1 << count) - 1


def _clues() -> dict[int, list[tuple[int, int]]]:
    """Every 16 bits that start within a mark's first 16, with that mark and how far into it they start."""
    clues: dict[int, list[tuple[int, int]]] = {}
    for mark, shift in product((_BLOCK, _END), range(16)):
        clues.setdefault(mark >> 32 - shift & 0xFFFF, []).append((mark, shift))
    return clues


_CLUES = _clues()
_IS_CLUE = np.isin(np.arange(1 << 16), list(_CLUES))


def _find(data: bytes) -> Iterator[tuple[int, int]]:
    """The bit offset and kind of each mark. Wherever it starts, it covers an aligned 16-bit word that is a clue."""
    words = np.frombuffer(data, ">u2", len(data) // 2)
    for index in np.flatnonzero(_IS_CLUE.take(words)).tolist():
        for mark, shift in _CLUES[words.item(index)]:
            if (bit := 16 * index - shift) >= 0 and _bits(data, bit, _MARK_BITS) == mark:
                yield bit, mark


def _marks(file: _Source, start: int) -> Iterator[tuple[int, int]]:
    """The bit offset and kind of every mark from byte `start` on."""
    for offset in range(start, file.size, _WINDOW_BYTES):
        data = file.read(offset, _WINDOW_BYTES + _LOOKAHEAD_BYTES)
        for bit, kind in _find(data):
            # Compressed data can spell a mark by chance, but will hardly go on as a real one does.
            if bit < 8 * _WINDOW_BYTES and (_starts_block if kind == _BLOCK else _ends_stream)(data, bit):
                yield 8 * offset + bit, kind


def _starts_block(data: bytes, bit: int) -> bool:
    """After the checksum come a zero bit and a 24-bit position within the block."""
    return _bits(data, bit + _MARK_BITS + _CHECKSUM_BITS, 25) <= _MAX_BLOCK_SYMBOLS


def _stream_end(bit: int) -> int:
    """The byte after a stream whose end mark is at `bit`."""
    return -(-(bit + _MARK_BITS + _CHECKSUM_BITS) // 8)


def _damaged(bit: int) -> OSError:
    return OSError(f"the bz2 data is damaged near byte {bit // 8:,}")


def _ends_stream(data: bytes, bit: int) -> bool:
    """After the checksum comes the end of the file or another stream."""
    after = _stream_end(bit)
    return after == len(data) or bool(_STREAM_START.match(data, after))


def _decompress(file: _Source, start: int, stop: int) -> bytes:
    """The content of the block between two bit offsets."""
    n_bits = stop - start
    if n_bits > 8 * _MAX_BLOCK_BYTES:
        raise _damaged(start)
    data = file.read(start // 8, stop // 8 + 1 - start // 8)
    checksum = _bits(data, start % 8 + _MARK_BITS, _CHECKSUM_BITS)  # that of a one-block stream is its block's
    stream = (_bits(data, start % 8, n_bits) << _MARK_BITS | _END) << _CHECKSUM_BITS | checksum
    n_bits += _MARK_BITS + _CHECKSUM_BITS
    wrapped = b"BZh9" + (stream << -n_bits % 8).to_bytes(-(-n_bits // 8)) + _SEALING_STREAM
    try:
        with indexed_bzip2.IndexedBzip2File(io.BytesIO(wrapped), parallelization=1) as reader:
            content = b"".join(iter(lambda: reader.read(1 << 20), b""))
    except (ValueError, RuntimeError, OSError, EOFError):
        raise _damaged(start) from None
    if not content.endswith(_SEAL):  # the decompressor stops with no error at garbage that follows a stream
        raise _damaged(start)
    return content.removesuffix(_SEAL)


def _check_ends(file: _Source) -> None:
    """Fail unless the file starts and ends as a bz2 file does."""
    if not _STREAM_START.match(file.read(0, 10)):
        raise OSError("it is not bz2 data")
    if _END not in [kind for _, kind in _marks(file, max(file.size - 11, 0))]:
        raise EOFError("the bz2 data ends before its end-of-stream mark")


def blocks(stored: pa.NativeFile, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """The byte offset and content of every block that starts at or after byte `start`."""
    file = _Source(stored)
    _check_ends(file)
    opened = None
    expected = None if start else _HEADER_BITS
    for bit, kind in _marks(file, start):
        if expected not in (None, bit):  # a stream's first block has lost its mark
            raise _damaged(bit)
        if opened is not None:
            yield opened // 8, _decompress(file, opened, bit)
        opened, expected = (bit, None) if kind == _BLOCK else (None, 8 * _stream_end(bit) + _HEADER_BITS)
