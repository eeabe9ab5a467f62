"""Searching and copying UTF-8 text, 32 bytes at a time."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from wsd_spark.arrays import Array
from wsd_spark.kernels.jit import inline

_WIDTH = 32
_BYTES = ir.VectorType(ir.IntType(8), _WIDTH)
_LANES = ir.VectorType(ir.IntType(32), _WIDTH)


def literal(content: bytes) -> Array:
    """As a constant for kernels. With tuples, each step would be compiled again for each of them."""
    return np.frombuffer(content, np.uint8)


def _address(context: Any, builder: Any, kind: Any, value: Any, index: Any, count: Any) -> Any:
    array = context.make_array(kind)(context, builder, value)
    if context.enable_boundscheck:
        for edge in index, builder.add(index, count):
            cgutils.do_boundscheck(context, builder, edge, builder.add(array.nitems, index.type(1)))
    return builder.gep(array.data, [index])


@intrinsic
def _matches(_: Any, text: Any, at: Any, wanted: Any) -> Any:
    """A bit for each of the next 32 bytes, set if it is the one `wanted`."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address = _address(context, builder, text, values[0], values[1], values[1].type(_WIDTH))
        block = builder.load(builder.bitcast(address, _BYTES.as_pointer()), align=1)
        first = builder.insert_element(_BYTES(None), values[2], _LANES.element(0))
        found = builder.icmp_unsigned("==", block, builder.shuffle_vector(first, first, _LANES(None)))
        return builder.zext(builder.bitcast(found, ir.IntType(_WIDTH)), ir.IntType(64))

    return types.int64(text, types.intp, types.uint8), emit


@intrinsic
def _move(_: Any, text: Any, start: Any, out: Any, length: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        source = _address(context, builder, text, values[0], values[1], values[4])
        cgutils.raw_memcpy(
            builder, _address(context, builder, out, values[2], values[3], values[4]), source, values[4], 1
        )

    return types.void(text, types.intp, out, types.intp, types.intp), emit


@inline
def byte_at(text: bytes, at: int) -> int:
    """-1 outside the text."""
    return int(np.int64(text[np.uint64(at)])) if 0 <= at < len(text) else -1


@inline
def is_one_of(byte: int, wanted: Array) -> bool:
    is_found = False
    for other in wanted:
        is_found |= byte == other
    return is_found


@inline
def is_at(text: bytes, at: int, wanted: Array) -> bool:
    for byte in wanted:
        if byte_at(text, at) != byte:
            return False
        at += 1
    return True


@inline
def next_of(text: bytes, at: int, wanted: Array) -> int:
    """Where the next of some bytes is, or else the text's length."""
    while at + _WIDTH <= len(text):
        found = 0
        for byte in wanted:
            found |= _matches(text, at, byte)
        if found:
            return at + trailing_zeros(found)
        at += _WIDTH
    while at < len(text) and not is_one_of(byte_at(text, at), wanted):
        at += 1
    return min(at, len(text))


@inline
def next_pair(text: bytes, at: int, pair: Array) -> int:
    """Where two bytes next stand side by side, or else the text's length."""
    while at + _WIDTH < len(text):
        found = _matches(text, at, pair[0]) & _matches(text, at + 1, pair[1])
        if found:
            return at + trailing_zeros(found)
        at += _WIDTH
    while at < len(text) and not is_at(text, at, pair):
        at += 1
    return min(at, len(text))


@inline
def past(text: bytes, at: int, unwanted: Array) -> int:
    while is_one_of(byte_at(text, at), unwanted):
        at += 1
    return at


@inline
def copy(text: bytes, start: int, stop: int, out: Array, length: int) -> int:
    """Append to the first `length` bytes of `out`, and return its new length."""
    count = max(stop - start, 0)
    _move(text, start, out, length, count)
    return length + count


@inline
def put(byte: int, out: Array, length: int) -> int:
    out[np.uint64(length)] = byte
    return length + 1


@inline
def character_at(text: bytes, at: int) -> tuple[int, int]:
    """Its code point, and where the next one starts."""
    lead = byte_at(text, at)
    if lead < 0x80:
        return lead, at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & 0x7F >> size
    for offset in range(1, size):
        code = code << 6 | byte_at(text, at + offset) & 0x3F
    return code, at + size


@inline
def character_before(text: bytes, at: int) -> tuple[int, int]:
    """Its code point, and where it starts."""
    at -= 1
    while byte_at(text, at) & 0xC0 == 0x80:
        at -= 1
    return character_at(text, at)[0], at
