"""Running kernels over a page."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels import markup
from wsd_spark.kernels.scanning import literal


def rewritten(text: bytes, *kernels: Callable[[bytes, Array], int]) -> bytes:
    for kernel in kernels:
        out = np.empty(len(text) + 1, np.uint8)
        text = out[: kernel(text, out)].tobytes()
    return text


def doubles(text: bytes, brackets: bytes) -> list[int]:
    """Where either of two brackets is doubled."""
    places = np.empty(len(text) // 2 + 1, np.int64)
    return places[: markup.find_doubles(text, literal(brackets), places)].tolist()


class Rare:
    """A pattern that is tried only where its start stands, which a kernel finds faster than `re`."""

    def __init__(self, start: bytes, rest: bytes = b"") -> None:
        self._start = literal(start)
        self._match = re.compile(re.escape(start) + rest).match

    def finditer(self, text: bytes) -> Iterator[re.Match[bytes]]:
        places = np.empty(len(text), np.int64)
        done = 0
        for place in places[: markup.find_all(text, self._start, places)].tolist():
            if place >= done and (match := self._match(text, place)):
                yield match
                done = match.end()

    def is_in(self, text: bytes) -> bool:
        return any(self.finditer(text))

    def sub(self, replacement: Callable[[re.Match[bytes]], bytes], text: bytes) -> bytes:
        return b"".join(self._pieces(text, lambda match: (replacement(match),)))

    def split(self, text: bytes) -> list[bytes]:
        return self._pieces(text, re.Match.groups)

    def _pieces(self, text: bytes, in_place_of: Callable[[re.Match[bytes]], Iterable[bytes]]) -> list[bytes]:
        pieces: list[bytes] = []
        done = 0
        for match in self.finditer(text):
            pieces += text[done : match.start()], *in_place_of(match)
            done = match.end()
        return [*pieces, text[done:]]
