"""Sorting the characters of a long text into a few classes, with one Python call for each distinct character."""

from collections.abc import Callable

import numpy as np

from wsd_spark.arrays import Array

_UNSEEN = 0
_BLOCK = 1 << 16


class CharacterTable:
    def __init__(self, classify: Callable[[str], int]) -> None:
        """`classify` gives a number from 1 to 255."""
        self._classify = classify
        self._classes = np.zeros(0x110000, np.uint8)

    def classes_of(self, characters: Array) -> Array:
        """For an array of code points."""
        classes = np.empty(len(characters), np.uint8)
        for start in range(0, len(characters), _BLOCK):  # NumPy widens the indices, which would take eight bytes each
            codes = characters[start : start + _BLOCK].view(np.int32)
            block = classes[start : start + _BLOCK]
            if not self._classes.take(codes, out=block, mode="wrap").all():
                for code in set(codes[block == _UNSEEN].tolist()):
                    self._classes[code] = self._classify(chr(code))
                self._classes.take(codes, out=block, mode="wrap")
        return classes
