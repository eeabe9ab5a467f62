"""Dot products with some rows of a table, which are not copied out of it."""

from wsd_spark.arrays import LANES, Array
from wsd_spark.kernels.jit import kernel
from wsd_spark.kernels.simd import Rows, dots, prefetch_row, row, store


@kernel
def fill_products(vectors: Rows, table: Rows, ids: Array, products: Array) -> None:
    """`products` has a row for each vector. There are as many `ids` as it has columns: a multiple of the lane count."""
    for start in range(0, len(ids), LANES):
        for coming in range(start + LANES, min(start + 2 * LANES, len(ids))):
            prefetch_row(table, ids[coming])
        for index in range(len(products)):
            store(products, index * len(ids) + start, dots(row(vectors, index), table, ids, start, start + LANES))
