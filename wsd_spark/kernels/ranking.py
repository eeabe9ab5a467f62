"""Keeping the best few of many."""

from wsd_spark.arrays import Array
from wsd_spark.kernels.jit import inline, kernel


@inline
def rank(member: int, merits: Array, best: Array) -> None:
    """Put a member in its place among the best so far, which start as -1s. Of equals, the earlier comes first."""
    place = len(best)
    while place and (best[place - 1] < 0 or merits[member] > merits[best[place - 1]]):
        place -= 1
        if place + 1 < len(best):
            best[place + 1] = best[place]
        best[place] = member


@kernel
def find_best(groups: Array, merits: Array, best: Array) -> None:
    """Fill each group's row of -1s with its best members, in order."""
    for member in range(len(groups)):
        rank(member, merits, best[groups[member]])
