"""The words that a model knows, with their counts."""

import difflib
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.errors import InputError


class Vocabulary:
    """A word's id is its place in `words`. One that only finds words needs no counts."""

    _scans_left = 32  # a query finds its few words, most of them common, in less time than an index takes to make

    def __init__(self, words: Sequence[str], counts: Array | None = None) -> None:
        self.words = words
        self.counts = np.zeros(0, np.int64) if counts is None else counts

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return ids_of(self.words)

    def find(self, word: str) -> int:
        """A word's id, or -1."""
        if self._scans_left <= 0:
            return self._ids.get(word, -1)
        self._scans_left -= 1
        return self._scan(word)

    def _scan(self, word: str) -> int:
        return self.words.index(word) if word in self.words else -1

    def word(self, number: int) -> str:
        return self.words[number]

    def find_all(self, words: Sequence[str]) -> Array:
        return np.fromiter(map(self.find, words), np.int32, len(words))

    def counts_of(self, words: Sequence[str]) -> Array:
        """0 for a word that it lacks."""
        return np.append(self.counts, 0)[self.find_all(words)]

    def spelt_like(self, word: str) -> list[str]:
        similar = [known for known in self.words if known[:1] == word[:1] and abs(len(known) - len(word)) <= 2]
        return difflib.get_close_matches(word, similar, cutoff=0.7)


class PackedVocabulary(Vocabulary):
    """Its words stay bytes until all are needed. Unpacking half a million would take a fifth of a query's time."""

    def __init__(self, packed: Array, counts: Array) -> None:
        self._packed = packed
        self.counts = counts

    def __len__(self) -> int:
        return len(self._line_ends) - 1 if len(self._packed) else 0

    @cached_property
    def words(self) -> list[str]:  # type: ignore[override]
        return unpack_words(self._packed)

    @cached_property
    def _lines(self) -> bytes:
        return b"".join([b"\n", self._packed.data, b"\n"])

    @cached_property
    def _line_ends(self) -> Array:
        return np.flatnonzero(np.frombuffer(self._lines, np.uint8) == ord("\n"))

    def _scan(self, word: str) -> int:
        at = self._lines.find(f"\n{word}\n".encode(errors="surrogatepass"))
        return int(self._line_ends.searchsorted(at)) if at >= 0 and "\n" not in word and len(self) else -1

    def word(self, number: int) -> str:
        return self._lines[self._line_ends.item(number) + 1 : self._line_ends.item(number + 1)].decode()


def ids_of(words: Collection[str]) -> dict[str, int]:
    """Each word's place."""
    return dict(zip(words, range(len(words)), strict=True))


def pack_words(words: Sequence[str]) -> Array:
    """Words, which never hold a line end, as one array of bytes."""
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def unpack_words(packed: Array) -> list[str]:
    return str(packed.data, "utf-8").split("\n") if len(packed) else []


def underscored(keys: Sequence[str], where: str) -> list[str]:
    """For a format in which a space ends a key."""
    written = ["_".join(key.split()) for key in keys]
    if len(set(written)) < len(set(keys)):
        uses = Counter(written)
        spaced = next(key for key, other in zip(keys, written, strict=True) if key != other and uses[other] > 1)
        raise InputError(f"{where} has _ for a space, and {spaced!r} would then be another key. Use --format parquet.")
    return written
