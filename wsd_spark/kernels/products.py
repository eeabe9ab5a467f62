"""Products with chosen rows of a table, which are not copied out of it.

Each vector has an owner, and each owner a list of row numbers whose length is a multiple of the lane count.
"""

from wsd_spark.arrays import LANES, Array
from wsd_spark.kernels.jit import kernel
from wsd_spark.kernels.simd import Rows, dots, load, prefetch_row, row, set_row, store, zero_row


@kernel
def add_products(vectors: Rows, owners: Array, table: Rows, lists: Array, scores: Array) -> None:
    """To each vector's scores, its dot products with its owner's rows. An owner's vectors share the loads."""
    first, length = 0, lists.shape[1]
    while first < len(owners):
        ids, stop = lists[owners[first]], first + 1
        while stop < len(owners) and owners[stop] == owners[first]:
            stop += 1
        for start in range(0, length, LANES):
            for coming in range(start + LANES, min(start + 2 * LANES, length)):
                prefetch_row(table, ids[coming])
            for index in range(first, stop):
                place = index * length + start
                store(scores, place, load(scores, place) + dots(row(vectors, index), table, ids, start, start + LANES))
        first = stop


@kernel
def fill_blends(weights: Array, owners: Array, table: Rows, lists: Array, blends: Rows) -> None:
    """For each row of weights, the weighted sum of its owner's rows."""
    for index in range(len(owners)):
        ids, blend = lists[owners[index]], zero_row(table)
        for place in range(len(ids)):
            blend += weights[index, place] * row(table, ids[place])
        set_row(blends, index, blend)
