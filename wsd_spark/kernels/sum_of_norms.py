"""Sum-of-norms clustering by proximal steps on pairs (Panahi et al. 2017)."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels.jit import kernel
from wsd_spark.kernels.sampling import below
from wsd_spark.kernels.simd import Rows, row, set_row, total


@kernel
def pull_pairs(centres: Rows, edges: Array, pulls: Rows, penalty: float, sweeps: int, seed: int, order: Array) -> None:
    """Visit the edges in random order. Each takes back its earlier pull and makes the pair's proximal step afresh.

    Remembering the pulls removes the noise of stochastic steps, so they need not shrink and centres fuse exactly.
    """
    for sweep in range(sweeps):
        for index in range(len(order)):
            other = index + below(len(order) - index, seed, sweep * len(order) + index)
            order[index], order[other] = order[other], order[index]
            edge = order[index]
            a = row(centres, edges[edge, 0])
            b = row(centres, edges[edge, 1])
            earlier = row(pulls, edge)
            pull = earlier + 0.5 * (a - b)
            pull *= min(1.0, 0.5 * penalty / (np.sqrt(total(pull * pull)) + 1e-30))
            set_row(pulls, edge, pull)
            set_row(centres, edges[edge, 0], a - (pull - earlier))
            set_row(centres, edges[edge, 1], b + (pull - earlier))
