"""What the choice of examples needs to know of each occurrence."""

from wsd_spark.arrays import Array
from wsd_spark.kernels.jit import kernel


@kernel
def measure_sentences(gaps: Array, stop: int, before: Array, after: Array, n_gaps: Array) -> None:
    """For each window: how far its middle's sentence reaches, back and ahead, and how many gaps interrupt it."""
    middle = gaps.shape[1] // 2
    for index in range(len(gaps)):
        first = last = middle
        count = 0
        while first > 0 and gaps[index, first] != stop:
            count += gaps[index, first] != 0
            first -= 1
        while last + 2 < gaps.shape[1] and gaps[index, last + 1] != stop:
            last += 1
            count += gaps[index, last] != 0
        before[index] = middle - first
        after[index] = last - middle
        n_gaps[index] = count
