"""What models of named senses share: lemmas, parts of speech, and keys that are not `word#number`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners, runs
from wsd_spark.errors import InputError, UnknownWordError
from wsd_spark.model.forms import Forms, Targets, part_bits, spellings
from wsd_spark.model.model import Model
from wsd_spark.model.named_catalogue import NamedCatalogue
from wsd_spark.model.results import Disambiguation, Occurrence, TagArrays

if TYPE_CHECKING:
    from wsd_spark.text.encoder import Encoded


class NamedModel(Model, ABC):
    @abstractmethod
    def posteriors(self, texts: Sequence[str], encoded: "Encoded", targets: Targets) -> tuple[Array, Array]:
        """For each target in turn, the posterior of each of its word's senses; and how many words each rests on."""

    @cached_property
    def catalogue(self) -> NamedCatalogue:
        return NamedCatalogue(self.contents)

    @cached_property
    def forms(self) -> Forms:
        return Forms(self.contents.arrays, self.catalogue.vocabulary)

    def sense_id(self, key: str) -> int:
        if key in self.catalogue.ids:
            return self.catalogue.ids[key]
        if key not in self:
            raise UnknownWordError(f"The model has no sense or word {key!r}. `senses` lists a word's keys.")
        return self.catalogue.of_word(self.word_id(key))[0]

    def disambiguate(self, word: str, text: str, at: int | None = None, pos: str | None = None) -> Disambiguation:
        headword = self.word_id(word)
        at = self._first_offset(headword, word, text) if at is None else at
        if (result := self.disambiguate_many([Occurrence(word, text, at, pos)])[0]) is None:
            raise UnknownWordError(f"The model has no sense of {word!r} with the part of speech {pos}. Leave that out.")
        return result

    def disambiguate_many(self, occurrences: Sequence[Occurrence]) -> list[Disambiguation | None]:
        """The result is None for a word that the model lacks, or lacks in that part of speech."""
        known, texts, encoded, targets = self.locate(occurrences)
        offsets, senses, chances, n_context_words = self._answer(texts, encoded, targets)
        keys, results = self.catalogue.keys, dict[int, Disambiguation]()
        for index, (start, stop), n in zip(known.tolist(), pairwise(offsets), n_context_words.tolist(), strict=True):
            pairs = zip(senses[start:stop].tolist(), chances[start:stop].tolist(), strict=True)
            posterior = {keys[sense]: chance for sense, chance in pairs if chance}
            results[index] = Disambiguation(max(posterior, key=posterior.__getitem__), posterior, n)
        return [results.get(index) for index in range(len(occurrences))]

    def tag_arrays(self, texts: Sequence[str], wanted: Array | None = None) -> TagArrays:
        encoded = self.encode(texts)
        targets = self.forms.find(encoded.tokens, encoded.starts, encoded.stops)
        if wanted is not None:
            targets = targets.take(wanted[targets.words])
        offsets, senses, chances, _ = self._answer(texts, encoded, targets)
        highest = np.maximum.reduceat(chances, offsets[:-1])
        winners = np.flatnonzero(chances == np.repeat(highest, np.diff(offsets)))
        best = senses[winners[np.searchsorted(winners, offsets[:-1])]].astype(np.int32)
        spans = encoded.starts[targets.firsts], encoded.stops[targets.lasts]
        return TagArrays(np.searchsorted(targets.firsts, encoded.offsets), *spans, best, highest.astype(np.float32))

    def locate(self, occurrences: Sequence[Occurrence]) -> tuple[Array, list[str], "Encoded", Targets]:
        """Which occurrences the model can answer, their distinct texts, those as tokens, and their places there."""
        ids = {word: self._find(word) for word in {one.word for one in occurrences}}
        words = np.array([ids[one.word] for one in occurrences], np.int64)
        parts = np.array([part_bits(one.pos) for one in occurrences], np.uint8)
        known = np.flatnonzero((words >= 0) & (self._word_parts[words] & parts > 0))
        chosen, numbers = [occurrences[index] for index in known.tolist()], dict[str, int]()
        text_ids = np.array([numbers.setdefault(one.text, len(numbers)) for one in chosen], np.int64)
        texts = list(numbers)
        encoded = self.encode(texts)
        firsts = _tokens_at(encoded, text_ids, np.array([one.at for one in chosen], np.int64))
        sizes = np.array([self.catalogue.headwords.words[word].count(" ") + 1 for word in words[known]], np.int64)
        is_whole = self.forms.longest(encoded.tokens, encoded.starts, encoded.stops)[1][firsts] >= sizes
        return known, texts, encoded, Targets(firsts, firsts + (sizes - 1) * is_whole, words[known], parts[known])

    def sense_runs(self, words: Array) -> tuple[Array, Array]:
        """The senses of several words, laid end to end, and where each word's start."""
        starts = self.catalogue.offsets[words]
        sizes = self.catalogue.offsets[words + 1] - starts
        return runs(starts, sizes), offsets_of(sizes)

    def _answer(self, texts: Sequence[str], encoded: "Encoded", targets: Targets) -> tuple[Array, Array, Array, Array]:
        """Offsets, senses and their posteriors within the targets' parts of speech, and the context words used."""
        senses, offsets = self.sense_runs(targets.words)
        if not len(senses):
            return offsets, senses, np.zeros(0), np.zeros(0, int)
        chances, n_context_words = self.posteriors(texts, encoded, targets)
        target_of = owners(offsets)
        chances = np.maximum(chances, 1e-30, dtype=float) * (
            self.catalogue.parts[senses] & targets.parts[target_of] > 0
        )
        return offsets, senses, chances / np.add.reduceat(chances, offsets[:-1])[target_of], n_context_words

    @cached_property
    def _word_parts(self) -> Array:
        return np.bitwise_or.reduceat(self.catalogue.parts, self.catalogue.offsets[:-1])

    def _token_id(self, word: str) -> int:
        return self.forms.token_id(word)

    def _find(self, word: str) -> int:
        return self.headword_of(spellings(self.tokeniser, [word])[0])

    def headword_of(self, spelling: str) -> int:
        """The id of a headword, or else of the one that this is a form of, or -1."""
        if (found := self.catalogue.headwords.find(spelling)) >= 0:
            return found
        form = self.forms.spellings.find(spelling)
        return int(self.forms.words[form]) if form >= 0 else -1

    def _first_offset(self, headword: int, word: str, text: str) -> int:
        """Of the word as it was given or, failing that, of any form of it."""
        tokens = self.tokeniser.tokens(text)
        line = " ".join(["", *(token for token, _, _ in tokens), ""])
        others = [self.forms.spellings.words[form] for form in np.flatnonzero(self.forms.words == headword).tolist()]
        for forms in spellings(self.tokeniser, [word]), others:
            if places := [place for form in forms if (place := line.find(f" {form} ")) >= 0]:
                return tokens[line.count(" ", 0, min(places))][1]
        raise InputError(f"The text does not hold {word!r}. For another form of it, give its offset as `at`.")


def _tokens_at(encoded: "Encoded", text_ids: Array, offsets: Array) -> Array:
    """The token that holds each character."""
    places = np.flatnonzero(encoded.tokens >= 0)
    origins, wanted = owners(encoded.offsets)[places] << 32, (text_ids << 32) + offsets
    found = np.searchsorted(origins + encoded.starts[places], wanted, "right")
    is_outside = (wanted >= np.append(0, origins + encoded.stops[places])[found]) | (offsets >> 32 != 0)
    if is_outside.any():
        raise InputError(f"No word is at offset {offsets[is_outside][0]} of the text, counting its characters from 0.")
    return places[found - 1]
