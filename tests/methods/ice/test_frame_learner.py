import numpy as np
from scipy.special import expit

from wsd_spark.arrays import pad_rows
from wsd_spark.kernels import frames as kernels
from wsd_spark.kernels.simd import rows
from wsd_spark.kernels.views import Frames


def test_a_step_follows_the_gradient():
    """The only noise word is 2, so it is each of the five negative samples."""
    rng = np.random.default_rng(0)
    fillers, vectors = (pad_rows(rng.normal(0, 0.3, (n, 48))) for n in (3, 6))
    slots, rate = [0, 2, 5], 1e-3
    frame = vectors[slots].sum(axis=0)
    gains = rate * np.array([0, 1, -5]) * expit(np.array([0, -1, 1]) * (fillers @ frame - np.log(5)))
    expected = np.outer(gains, frame), np.outer(np.isin(range(6), slots), gains @ fillers)
    before = fillers.copy(), vectors.copy()
    noise = kernels.Fillers(rows(fillers), np.zeros(3, np.float32), np.full(3, 2, np.int32))
    kernels.train(np.int32([1]), Frames(np.int32([slots]), rows(vectors)), noise, kernels.no_scratch(), rate, rate, 0)
    for old, new, change in zip(before, (fillers, vectors), expected, strict=True):
        np.testing.assert_allclose(new - old, change, atol=0.02 * np.abs(change).max())
