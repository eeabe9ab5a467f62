"""The bytes of a model file of AdaGram.jl. docs/using.md describes them."""

from typing import IO, NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners

_MAX_SIZE = 1024
_MAX_VALUE = 1e6


class AdaGramFile(NamedTuple):
    concentration: float
    discount: float
    words: list[str]
    frequencies: Array
    codes: Array  # each word's bits from its leaf to the root, then -1
    paths: Array  # likewise its rows of `nodes`, counted from 1, then 0
    counts: Array  # the expected occurrences of every prototype of every word, saved or not
    nodes: Array
    offsets: Array  # where each word's saved prototypes start in `slots` and `vectors`
    slots: Array  # a saved prototype's column in `counts`
    vectors: Array

    def priors(self) -> Array:
        """The expected stick-breaking weights, in the shape of `counts` (Bartunov et al. 2016)."""
        counts = np.maximum(self.counts.astype(float), 0)
        later = np.cumsum(counts[:, :0:-1], axis=1)[:, ::-1]
        own = 1 + counts[:, :-1] - self.discount
        rest = self.concentration + self.discount * np.arange(1, counts.shape[1]) + later
        ones = np.ones((len(counts), 1))
        return np.hstack([own / (own + rest), ones]) * np.hstack([ones, np.cumprod(rest / (own + rest), axis=1)])


class _Cursor:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.position = 0

    def line(self) -> bytes:
        start, stop = self.position, self.content.find(b"\n", self.position)
        if stop < 0:
            raise ValueError("it ends too early")
        self.position = stop + 1
        return self.content[start:stop]

    def integers(self, n: int) -> list[int]:
        start = self.position
        fields = self.line().split(b" ", n)
        if len(fields) != n or not all(field.isdigit() and len(field) < 10 for field in fields):
            raise ValueError(f"it lacks the {'number' if n == 1 else 'numbers'} expected at byte {start:,}")
        return list(map(int, fields))

    def array(self, kind: str, n_rows: int, size: int) -> Array:
        start = self.position
        self.position += np.dtype(kind).itemsize * n_rows * size
        if self.position > len(self.content):
            raise ValueError("it ends too early")
        return np.frombuffer(self.content, kind, n_rows * size, start).reshape(n_rows, size)


def parse(content: bytes) -> AdaGramFile:
    """A ValueError says what is wrong with the bytes. The format has no checksum, so a changed value can pass."""
    cursor = _Cursor(content)
    n_words, size, n_slots = cursor.integers(3)
    if n_words < 2 or n_slots < 1 or not 1 <= size <= _MAX_SIZE:
        raise ValueError(f"it needs two words or more, a prototype, and vectors of 1 to {_MAX_SIZE} values")
    concentration, discount = map(float, cursor.line()[:80].split())
    (depth,) = cursor.integers(1)
    tables = (
        cursor.array("<i8", n_words, 1)[:, 0],
        cursor.array("i1", n_words, depth),
        cursor.array("<i4", n_words, depth),
        cursor.array("<f4", n_words, n_slots),
        cursor.array("<f4", n_words, size),
    )
    words, slots, vectors = zip(*(_record(cursor, n_slots, size) for _ in range(n_words)), strict=True)
    if cursor.position != len(content):
        raise ValueError("it goes on after its last word")
    saved = offsets_of(list(map(len, slots))), np.concatenate(slots), np.concatenate(vectors)
    file = AdaGramFile(concentration, discount, list(words), *tables, *saved)
    _check_values(file)
    _check_tree(file)
    return file


def _record(cursor: _Cursor, n_slots: int, size: int) -> tuple[str, list[int], Array]:
    word = cursor.line().decode()
    slots = [-1]
    vectors = []
    for _ in range(*cursor.integers(1)):
        slots.append(cursor.integers(1)[0] - 1)
        vectors.append(cursor.array("<f4", 1, size))
        if cursor.line() or not slots[-2] < slots[-1] < n_slots:
            raise ValueError(f"the senses of {word[:40]!r} are broken")
    if not word or not vectors:
        raise ValueError(f"the word {word[:40]!r} is empty or has no sense")
    return word, slots[1:], np.concatenate(vectors)


def _check_values(file: AdaGramFile) -> None:
    if not (0 <= file.discount < 1 and 0 < file.concentration + file.discount < _MAX_VALUE):
        raise ValueError("its alpha or d is out of range")
    if len(set(file.words)) < len(file.words):
        raise ValueError("it holds a word twice")
    if file.frequencies.min() < 0 or file.frequencies.sum(dtype=float) > 2**53 or not np.isfinite(file.counts).all():
        raise ValueError("its counts are out of range")
    if not all((np.abs(vectors) < _MAX_VALUE).all() for vectors in (file.nodes[:-1], file.vectors)):
        raise ValueError("its vectors are huge or not finite")


def _check_tree(file: AdaGramFile) -> None:
    root = len(file.words) - 1
    used = file.codes != -1
    depths = used.sum(axis=1)
    if not (
        depths.min() > 0
        and (used == (np.arange(used.shape[1]) < depths[:, None])).all()
        and np.isin(file.codes, (-1, 0, 1)).all()
        and 1 <= file.paths[used].min() <= file.paths[used].max() <= root
        and (file.paths[np.arange(len(depths)), depths - 1] == root).all()
    ):
        raise ValueError("its tree is broken")


def tree_of(file: AdaGramFile) -> tuple[Array, Array, Array]:
    """The nodes, path offsets and path steps of a `TreeRule`, which numbers nodes and steps from the root."""
    codes, paths = file.codes[:, ::-1], file.paths[:, ::-1]
    steps = 2 * (len(file.words) - 1 - paths[codes >= 0]) + codes[codes >= 0]
    return file.nodes[-2::-1], offsets_of((codes >= 0).sum(axis=1)), steps.astype(np.int32)


def tree_tables(nodes: Array, offsets: Array, steps: Array) -> dict[str, Array]:
    """The inverse of `tree_of`."""
    words = owners(offsets)
    shape = (len(offsets) - 1, np.diff(offsets).max())
    codes, paths = np.full(shape, -1, np.int8), np.zeros(shape, np.int32)
    heights = offsets[words + 1] - 1 - np.arange(len(steps))
    codes[words, heights], paths[words, heights] = steps & 1, shape[0] - 1 - (steps >> 1)
    return {"codes": codes, "paths": paths, "nodes": np.vstack([nodes[::-1], np.zeros_like(nodes[:1])])}


def write(file: AdaGramFile, stream: IO[bytes]) -> None:
    stream.write(f"{len(file.words)} {file.nodes.shape[1]} {file.counts.shape[1]}\n".encode())
    stream.write(f"{file.concentration} {file.discount}\n{file.codes.shape[1]}\n".encode())
    tables = file.frequencies, file.codes, file.paths, file.counts, file.nodes
    for table, kind in zip(tables, ("<i8", "i1", "<i4", "<f4", "<f4"), strict=True):
        stream.write(table.astype(kind).tobytes())
    for word, start, stop in zip(file.words, file.offsets[:-1], file.offsets[1:], strict=True):
        stream.write(f"{word}\n{stop - start}\n".encode())
        for slot, vector in zip(file.slots[start:stop], file.vectors[start:stop], strict=True):
            stream.write(b"%d\n%s\n" % (slot + 1, vector.astype("<f4").tobytes()))
