"""Marks for where something was dropped, so that the punctuation around it can be mended."""

import re
from functools import lru_cache

from wsd_spark.kernels import gaps

GAP = chr(gaps.GAP)
GAP_BYTE = GAP.encode()
_DIGITS = gaps.GAP_DIGITS.decode()
GAPS = GAP + _DIGITS
"""A gap may have the number of the unknown template that left it, in digits of its own."""
NUMBERED_START = GAP + _DIGITS[0]  # with a leading zero, these are quick to find
NUMBER = f"([{_DIGITS}]++)"
NUMBERED = re.compile(NUMBERED_START + NUMBER)

_TO_DIGITS = str.maketrans("0123456789", _DIGITS)
_FROM_DIGITS = str.maketrans(_DIGITS, "0123456789")
_ANY = re.compile(f"[{GAPS}]+")


@lru_cache(maxsize=1000)
def numbered_gap(number: int) -> bytes:
    return (NUMBERED_START + str(number).translate(_TO_DIGITS)).encode()


@lru_cache(maxsize=1000)
def number_of(digits: str) -> int:
    return int(digits.translate(_FROM_DIGITS))


def without_gaps(text: str) -> str:
    return _ANY.sub("", text)
