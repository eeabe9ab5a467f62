"""Sentences as an encoder's word pieces, in batches of about equal length."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from wsd_spark.arrays import Array, offsets_of, owners, runs
from wsd_spark.encoding.sentences import Sentences


class PieceBatch(NamedTuple):
    ids: Array  # a padded row for each sentence
    is_real: Array
    targets: Array  # those that it holds
    members: Array  # their pieces, as places in the rows laid end to end
    offsets: Array  # where each target's members start


class Splitter:
    def __init__(self, tokeniser: str, padding: int, longest: int) -> None:
        """`tokeniser` is a tokenizer.json. No row gets more than `longest` pieces."""
        self._tokeniser = Tokenizer.from_str(tokeniser)
        self._tokeniser.no_padding()
        self._tokeniser.no_truncation()
        self._tokeniser.encode_special_tokens = True  # "[SEP]" in a user's text is only text
        self._padding = padding
        sample = self._tokeniser.encode("a")
        own = [place for place, sequence in enumerate(sample.sequence_ids) if sequence is not None]
        self._opening = sample.ids[: own[0]]
        self._closing = sample.ids[own[-1] + 1 :]
        self._room = longest - len(self._opening) - len(self._closing)

    def batches(self, sentences: Sentences, size: int) -> Iterator[PieceBatch]:
        """Each of about `size` pieces."""
        ids, offsets, starts, stops = self._pieces(sentences)
        extents = self._extents(offsets[sentences.owners], offsets[sentences.owners + 1], starts)
        sizes = np.minimum(stops, extents[:, 0] + extents[:, 1]) - starts
        rows, row_of = np.unique(extents[:, ::-1], axis=0, return_inverse=True)  # the shortest first
        lengths, firsts = rows.T
        by_row = np.argsort(row_of, kind="stable")
        target_offsets = offsets_of(np.bincount(row_of))
        widths = lengths + len(self._opening) + len(self._closing)
        bounds = np.unique(np.searchsorted(offsets_of(widths), [*range(0, widths.sum(), size), widths.sum()]))
        for low, high in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
            is_real = np.arange(max(widths[high - 1], 1)) < widths[low:high, None]
            padded = np.full(is_real.shape, self._padding)
            own = (ids[first : first + length] for length, first in rows[low:high].tolist())
            padded[is_real] = [piece for row in own for piece in chain(self._opening, row, self._closing)]
            targets = by_row[target_offsets[low] : target_offsets[high]]
            places = starts[targets] - firsts[row_of[targets]] + len(self._opening)
            members = runs((row_of[targets] - low) * padded.shape[1] + places, sizes[targets])
            yield PieceBatch(padded, is_real, targets, members, offsets_of(sizes[targets])[:-1])

    def _pieces(self, sentences: Sentences) -> tuple[list[int], Array, Array, Array]:
        """All the pieces, where each sentence's start, and the range of each target's."""
        texts = (text.encode(errors="replace").decode() for text in sentences.texts)  # Rust takes no lone surrogate
        encoded = [self._tokeniser.encode(text, add_special_tokens=False) for text in texts]
        offsets = offsets_of(list(map(len, encoded)))
        origins = offsets_of([len(text) + 1 for text in sentences.texts])
        spans = np.fromiter(chain.from_iterable(chain.from_iterable(one.offsets for one in encoded)), np.int64)
        spans = spans.reshape(-1, 2) + origins[owners(offsets), None]
        starts = np.searchsorted(spans[:, 1], origins[sentences.owners] + sentences.starts, side="right")
        stops = np.searchsorted(spans[:, 0], origins[sentences.owners] + sentences.stops)
        return list(chain.from_iterable(one.ids for one in encoded)), offsets, starts, np.maximum(starts, stops)

    def _extents(self, firsts: Array, ends: Array, targets: Array) -> Array:
        """The first piece and the length of each target's row: its sentence, or one of some windows that overlap."""
        step = max(self._room // 2, 1)
        windows = np.maximum(targets - (targets - firsts) % step - step // 2, firsts)
        firsts = np.where(ends - firsts > self._room, windows, firsts)
        return np.column_stack([firsts, np.minimum(ends - firsts, self._room)])
