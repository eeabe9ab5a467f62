"""Changes to the rows of a matrix: finding them, adding them up and applying them."""

from wsd_spark.arrays import Array
from wsd_spark.kernels.jit import kernel
from wsd_spark.kernels.simd import Rows, row, set_row, total


@kernel
def find_changes(before: Rows, after: Rows, ids: Array, changes: Rows) -> int:
    """List the rows that differ, and by how much. Returns their number."""
    n_changed = 0
    for index in range(len(before.values)):
        change = row(after, index) - row(before, index)
        ids[n_changed] = index
        set_row(changes, n_changed, change)
        n_changed += total(change * change) != 0
    return n_changed


@kernel
def add_changes(matrix: Rows, ids: Array, changes: Rows) -> None:
    for index in range(len(ids)):
        set_row(matrix, ids[index], row(matrix, ids[index]) + row(changes, index))


@kernel
def square_lengths(matrix: Rows, squares: Array) -> None:
    for index in range(len(squares)):
        squares[index] = total(row(matrix, index) * row(matrix, index))
