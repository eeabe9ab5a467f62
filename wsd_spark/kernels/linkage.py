"""Joining clusters by average linkage."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels.jit import kernel


@kernel
def link(similarities: Array, shares: Array, leniency: float, threshold: float, groups: Array) -> None:
    """Join the two most alike groups while they are above `threshold`. All three arrays are updated in place.

    Small groups count as more alike, by `leniency` for each factor e by which their harmonic mean share is under 10%.
    """
    while True:
        best, keep, drop = threshold, -1, -1
        for a in range(len(shares)):
            for b in range(a + 1, len(shares)):
                if shares[a] > 0 and shares[b] > 0:
                    score = similarities[a, b] - leniency * np.log(20 / (1 / shares[a] + 1 / shares[b]))
                    if score > best:
                        best, keep, drop = score, a, b
        if keep < 0:
            return
        weight = shares[drop] / (shares[keep] + shares[drop])
        for other in range(len(shares)):
            similarities[keep, other] += weight * (similarities[drop, other] - similarities[keep, other])
            similarities[other, keep] = similarities[keep, other]
            groups[other] = keep if groups[other] == drop else groups[other]
        shares[keep], shares[drop] = shares[keep] + shares[drop], 0
