"""Explicit vector instructions for Numba. LLVM lowers them to whatever the CPU has.

A `Floats` value is a run of 16-lane blocks that lives in registers: either one block (`load`, `store`) or a whole row
of a matrix (`row`, `set_row`). It supports + - * / with others of its length, with one block and with numbers. The
length of a row is part of the type of `Rows`, so every kernel is compiled, fully unrolled, for the vector size that it
is given.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from wsd_spark.arrays import LANES, Array

ROWS_AT_ONCE = 6  # their sums take twelve of AVX2's sixteen registers

_BLOCK = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)
_INTS = ir.VectorType(_INT32, LANES)
_EVEN_LANES, _LOW_LANES = [0, 2, 8, 10, 4, 6, 12, 14], [0, 1, 2, 3, 8, 9, 10, 11]  # of two half blocks
_FUSABLE = ("contract",)


class Rows(NamedTuple):
    values: Array
    blocks: tuple[int, ...]


def rows(matrix: Array) -> Rows:
    """A float32 matrix, padded as by `arrays.zero_rows`, as kernels take it."""
    if matrix.dtype != "float32" or matrix.ndim != 2 or matrix.shape[1] % LANES or not matrix.flags.c_contiguous:
        raise TypeError(f"Kernels need padded float32 rows, not {matrix.dtype} {matrix.shape}.")
    return Rows(matrix, (0,) * (matrix.shape[1] // LANES))


class Floats(types.Type):
    def __init__(self, n_blocks: int) -> None:
        self.n_blocks = n_blocks
        super().__init__(f"Floats{n_blocks}")

    if TYPE_CHECKING:  # values of this type have operators only in compiled code

        def __add__(self, other: Any) -> Any: ...
        def __mul__(self, other: Any) -> Any: ...
        def __rtruediv__(self, other: Any) -> Any: ...


@register_model(Floats)
class _FloatsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Floats) -> None:
        super().__init__(manager, kind, ir.ArrayType(_BLOCK, kind.n_blocks))


class _Emitter:
    """Writes the instructions of one intrinsic."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def pack(self, blocks: list[Any]) -> Any:
        return cgutils.pack_array(self.builder, blocks)

    def shuffle(self, a: Any, b: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes))

    def blocks(self, kind: Any, value: Any, n_blocks: int = 1) -> list[Any]:
        """The blocks of a `Floats`. A number, or a single block, is repeated to fill `n_blocks`."""
        if isinstance(kind, Floats):
            own = [self.builder.extract_value(value, i) for i in range(kind.n_blocks)]
            return own * n_blocks if len(own) == 1 else own
        number = self.context.cast(self.builder, value, kind, types.float32)
        first = self.builder.insert_element(ir.Constant(_BLOCK, ir.Undefined), number, _INT32(0))
        return [self.shuffle(first, first, [0] * LANES)] * n_blocks

    def call(self, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments, **options)

    def prefetch(self, address: Any) -> None:
        pointer = self.builder.bitcast(address, cgutils.voidptr_t)
        self.call("llvm.prefetch.p0", ir.VoidType(), pointer, _INT32(0), _INT32(2), _INT32(1))

    def element(self, kind: Any, value: Any, index: Any, n_values: int) -> Any:
        """The address of `n_values` at a flat index of a contiguous array."""
        array = self.context.make_array(kind)(self.context, self.builder, value)
        if self.context.enable_boundscheck:
            for edge in index, self.builder.add(index, index.type(n_values - 1)):
                cgutils.do_boundscheck(self.context, self.builder, edge, array.nitems)
        return self.builder.gep(array.data, [index], inbounds=True)

    def addresses(self, kind: Any, value: Any, index: Any, n_blocks: int) -> list[Any]:
        first = self.builder.bitcast(self.element(kind, value, index, n_blocks * LANES), _BLOCK.as_pointer())
        return [self.builder.gep(first, [_INT32(i)], inbounds=True) for i in range(n_blocks)]

    def row(self, kind: Any, value: Any, index: Any) -> list[Any]:
        start = self.builder.mul(index, index.type(len(kind[1]) * LANES))
        return self.addresses(kind[0], self.builder.extract_value(value, 0), start, len(kind[1]))

    def listed_row(self, kind: Any, value: Any, list_kind: Any, ids: Any, start: Any, offset: int) -> list[Any]:
        number = self.builder.load(self.element(list_kind, ids, self.builder.add(start, start.type(offset)), 1))
        return self.row(kind, value, self.context.cast(self.builder, number, list_kind.dtype, types.intp))

    def load(self, addresses: list[Any]) -> list[Any]:
        return [self.builder.load(address, align=4) for address in addresses]

    def store(self, addresses: list[Any], blocks: list[Any]) -> None:
        for address, block in zip(addresses, blocks, strict=True):
            self.builder.store(block, address, align=4)

    def add(self, blocks: list[Any]) -> Any:
        total = blocks[0]
        for block in blocks[1:]:
            total = self.builder.fadd(total, block, flags=_FUSABLE)
        return total

    def fold(self, four: list[Any], step: int) -> Any:
        """Four blocks as one: two rounds of adding neighbouring lanes (`step` 1) or neighbouring quarters (4)."""
        if step == 1:
            even = [quarter + lane for quarter in range(0, LANES, 4) for lane in (0, 2, LANES, LANES + 2)]
        else:
            even = [quarter + lane for quarter in range(0, 2 * LANES, 8) for lane in range(4)]

        def pair(a: Any, b: Any) -> Any:
            return self.builder.fadd(self.shuffle(a, b, even), self.shuffle(a, b, [lane + step for lane in even]))

        return pair(pair(*four[:2]), pair(*four[2:]))


def _emits(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, _, arguments: emit(_Emitter(context, builder), *arguments)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """One block at a flat index of a contiguous float32 array."""
    return _emits(Floats(1)(array, types.intp), lambda e, a, i: e.pack(e.load(e.addresses(array, a, i, 1))))


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    signature = types.void(array, types.intp, value)
    return _emits(signature, lambda e, a, i, v: e.store(e.addresses(array, a, i, 1), e.blocks(value, v)))


@intrinsic
def row(_: Any, matrix: Any, index: Any) -> Any:
    return _emits(Floats(len(matrix[1]))(matrix, types.intp), lambda e, m, i: e.pack(e.load(e.row(matrix, m, i))))


@intrinsic
def set_row(_: Any, matrix: Any, index: Any, value: Any) -> Any:
    signature = types.void(matrix, types.intp, value)
    return _emits(signature, lambda e, m, i, v: e.store(e.row(matrix, m, i), e.blocks(value, v, len(matrix[1]))))


@intrinsic
def block_place(_: Any, matrix: Any, index: Any, block: Any) -> Any:
    """Where a block of a row starts among a matrix's values."""

    def emit(e: _Emitter, _m: Any, i: Any, b: Any) -> Any:
        return e.builder.mul(e.builder.add(e.builder.mul(i, i.type(len(matrix[1]))), b), i.type(LANES))

    return _emits(types.intp(matrix, types.intp, types.intp), emit)


@intrinsic
def zero_row(_: Any, matrix: Any) -> Any:
    return _emits(Floats(len(matrix[1]))(matrix), lambda e, _: e.pack([ir.Constant(_BLOCK, None)] * len(matrix[1])))


@intrinsic
def splat(_: Any, number: Any) -> Any:
    return _emits(Floats(1)(number), lambda e, n: e.pack(e.blocks(number, n)))


@intrinsic
def prefetch_row(_: Any, matrix: Any, index: Any) -> Any:
    def emit(e: _Emitter, m: Any, i: Any) -> None:
        for address in e.row(matrix, m, i):
            e.prefetch(address)

    return _emits(types.void(matrix, types.intp), emit)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """The value at a flat index of a contiguous array of any type."""
    return _emits(types.void(array, types.intp), lambda e, a, i: e.prefetch(e.element(array, a, i, 1)))


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of all lanes."""

    def emit(e: _Emitter, v: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        zero = ir.FloatType()(-0.0)
        return e.call(name, ir.FloatType(), zero, e.add(e.blocks(value, v)), fastmath=("reassoc",))

    return _emits(types.float32(value), emit)


@intrinsic
def if_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, of four blocks."""

    def emit(e: _Emitter, *values: Any) -> Any:
        p, q, *choices = (e.blocks(a, value)[0] for value in values)
        return e.pack([e.builder.select(e.builder.fcmp_ordered(">", p, q), *choices)])

    return _emits(a(a, b, then, otherwise), emit)


@intrinsic
def dots(_: Any, vector: Any, matrix: Any, ids: Any, start: Any, stop: Any) -> Any:
    """Lane i is `vector` · row `ids[start + i]`, up to `stop`. Lanes after that are finite and mean nothing.

    Rows are taken four at a time, so `ids` must hold three more valid row numbers after `stop`.
    """

    def emit(e: _Emitter, v: Any, m: Any, numbers: Any, first: Any, end: Any) -> Any:
        def products(offset: int) -> Any:
            others = e.load(e.listed_row(matrix, m, ids, numbers, first, offset))
            pairs = zip(e.blocks(vector, v), others, strict=True)
            return e.add([e.builder.fmul(a, b, flags=_FUSABLE) for a, b in pairs])

        quarters = [cgutils.alloca_once(e.builder, _BLOCK, zfill=True) for _ in range(4)]
        for offset, quarter in zip(range(0, LANES, 4), quarters, strict=True):
            with e.builder.if_then(e.builder.icmp_signed("<", e.builder.add(first, first.type(offset)), end)):
                e.builder.store(e.fold([products(offset + i) for i in range(4)], 1), quarter)
        return e.pack([e.fold([e.builder.load(quarter) for quarter in quarters], 4)])

    return _emits(Floats(1)(vector, matrix, ids, types.intp, types.intp), emit)


@intrinsic
def row_products(_: Any, vectors: Any, index: Any, matrix: Any, ids: Any, start: Any) -> Any:
    """A block for each of `ROWS_AT_ONCE` rows `ids[start + i]`, whose lanes add up to its dot product with a vector.

    The vector stays in memory, and so leaves the registers to the sums.
    """

    def emit(e: _Emitter, v: Any, number: Any, m: Any, numbers: Any, first: Any) -> Any:
        others = [e.listed_row(matrix, m, ids, numbers, first, offset) for offset in range(ROWS_AT_ONCE)]
        sums: list[list[Any]] = [[] for _ in others]
        for addresses in zip(e.row(vectors, v, number), *others, strict=True):
            own, *blocks = e.load(list(addresses))
            products = [e.builder.fmul(own, block, flags=_FUSABLE) for block in blocks]
            sums = [[e.add([*so_far, product])] for so_far, product in zip(sums, products, strict=True)]
        return e.pack([block for (block,) in sums])

    return _emits(Floats(ROWS_AT_ONCE)(vectors, types.intp, matrix, ids, types.intp), emit)


@intrinsic
def spread(_: Any, array: Any, start: Any, like: Any) -> Any:
    """For each block of `like`, one that is filled with the next number of an array."""

    def emit(e: _Emitter, a: Any, i: Any, _like: Any) -> Any:
        places = [e.element(array, a, e.builder.add(i, i.type(offset)), 1) for offset in range(like.n_blocks)]
        return e.pack([e.blocks(array.dtype, e.builder.load(place))[0] for place in places])

    return _emits(like(array, types.intp, like), emit)


@intrinsic
def plus_blocks(_: Any, block: Any, value: Any) -> Any:
    """A block, plus each block of `value`."""
    return _emits(block(block, value), lambda e, b, v: e.pack([e.add(e.blocks(block, b) + e.blocks(value, v))]))


@intrinsic
def store_totals(_: Any, array: Any, start: Any, value: Any) -> Any:
    """The sum of each block's lanes, from `start` on. Up to seven more places are overwritten."""

    def emit(e: _Emitter, a: Any, i: Any, v: Any) -> None:
        def pair(x: Any, y: Any, lanes: list[int], step: int) -> Any:
            return e.builder.fadd(e.shuffle(x, y, lanes), e.shuffle(x, y, [lane + step for lane in lanes]))

        halves = [pair(block, block, list(range(8)), 8) for block in e.blocks(value, v)]
        for first in range(0, len(halves), 8):
            sums = halves[first : first + 8]
            for lanes, step in (_EVEN_LANES, 1), (_EVEN_LANES, 1), (_LOW_LANES, 4):
                sums = [pair(sums[at], sums[min(at + 1, len(sums) - 1)], lanes, step) for at in range(0, len(sums), 2)]
            place = e.element(array, a, e.builder.add(i, i.type(first)), 8)
            e.builder.store(sums[0], e.builder.bitcast(place, sums[0].type.as_pointer()), align=4)

    return _emits(types.void(array, types.intp, value), emit)


def _lane_by_lane(operation: Callable[..., Any]) -> Any:
    """An intrinsic of two operands, `Floats` or numbers, from what it does to one block of each."""

    def define(_: Any, a: Any, b: Any) -> Any:
        n_blocks = max(getattr(kind, "n_blocks", 1) for kind in (a, b))

        def emit(e: _Emitter, x: Any, y: Any) -> Any:
            pairs = zip(e.blocks(a, x, n_blocks), e.blocks(b, y, n_blocks), strict=True)
            return e.pack([operation(e, p, q) for p, q in pairs])

        return _emits(Floats(n_blocks)(a, b), emit)

    return intrinsic(define)


def _define_operator(instruction: str, *symbols: Any) -> None:
    apply = _lane_by_lane(lambda e, p, q: getattr(e.builder, instruction)(p, q, flags=_FUSABLE))

    def choose(a: Any, b: Any) -> Any:
        def implementation(a: Any, b: Any) -> Any:
            return apply(a, b)

        return implementation if isinstance(a, Floats) or isinstance(b, Floats) else None

    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True, "_nrt": False})(choose)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)


def _whole_power(e: _Emitter, block: Any, power: Any) -> Any:
    shifted = e.builder.shl(e.builder.fptosi(power, _INTS), ir.Constant(_INTS, [23] * LANES))
    return e.builder.bitcast(e.builder.add(e.builder.bitcast(block, _INTS), shifted), _BLOCK)


def _exponent(e: _Emitter, block: Any) -> Any:
    biased = e.builder.lshr(e.builder.bitcast(block, _INTS), ir.Constant(_INTS, [23] * LANES))
    return e.builder.sitofp(e.builder.sub(biased, ir.Constant(_INTS, [127] * LANES)), _BLOCK)


def _one_operand(operation: Callable[..., Any]) -> Any:
    def define(_: Any, a: Any) -> Any:
        return _emits(a(a), lambda e, x: e.pack([operation(e, block) for block in e.blocks(a, x)]))

    return intrinsic(define)


minimum = _lane_by_lane(lambda e, p, q: e.builder.select(e.builder.fcmp_ordered("<", p, q), p, q))
maximum = _lane_by_lane(lambda e, p, q: e.builder.select(e.builder.fcmp_ordered(">", p, q), p, q))
with_sign_of = _lane_by_lane(lambda e, p, q: e.call(f"llvm.copysign.v{LANES}f32", _BLOCK, p, q))
times_power_of_two = _lane_by_lane(_whole_power)
floor = _one_operand(lambda e, p: e.call(f"llvm.floor.v{LANES}f32", _BLOCK, p))
binary_exponent = _one_operand(_exponent)
