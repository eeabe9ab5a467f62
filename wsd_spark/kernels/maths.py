"""Elementary functions on blocks of 16 lanes, as polynomials with errors of a few parts in a million."""

from wsd_spark.kernels.jit import inline
from wsd_spark.kernels.simd import Floats, binary_exponent, floor, maximum, minimum, times_power_of_two, with_sign_of


@inline
def exp(x: Floats) -> Floats:
    """For x <= 0. Results stop at about 1e-18, so that their products are never subnormal, which is slow."""
    power = maximum(x * 1.44269504, -60.0)
    whole = floor(power)
    r = power - whole
    mantissa = 1.00000349 + r * (0.69297292 + r * (0.24160436 + r * (0.051745 + r * 0.01367031)))
    return times_power_of_two(mantissa, whole)


@inline
def log1p(x: Floats) -> Floats:
    """For 0 <= x <= 1."""
    square = x * x
    high = 0.14829413 - 0.06559031 * x + 0.01387448 * square
    return x * (0.99999857 - 0.49985899 * x + square * (0.33097526 - 0.2345452 * x + square * high))


@inline
def log(x: Floats) -> Floats:
    exponent = binary_exponent(x)
    return exponent * 0.69314718 + log1p(times_power_of_two(x, 0.0 - exponent) - 1.0)


@inline
def digamma(x: Floats) -> Floats:
    """For x > 0: three steps of the recurrence, then the asymptotic series."""
    r = 1.0 / (x + 3.0)
    square = r * r
    series = log(x + 3.0) - 0.5 * r - square * (1 / 12 - square * (1 / 120 - square * (1 / 252)))
    return series - 1.0 / x - 1.0 / (x + 1.0) - 1.0 / (x + 2.0)


@inline
def logistic(x: Floats) -> tuple[Floats, Floats]:
    """σ(x) and log σ(x)."""
    tail = exp(with_sign_of(x, -1.0))
    return 0.5 + with_sign_of(1.0 / (1.0 + tail) - 0.5, x), minimum(x, 0.0) - log1p(tail)
