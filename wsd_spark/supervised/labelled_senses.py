"""The senses that some labels name, joined with those of a fallback."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of
from wsd_spark.dictionary.named_catalogue import NameArrays, NamedCatalogue, shared_key
from wsd_spark.errors import InputError
from wsd_spark.model.finder import part_bits
from wsd_spark.model.layout import SenseArrays
from wsd_spark.model.results import Occurrence
from wsd_spark.supervised.scorer import OutputArrays
from wsd_spark.text.vocabulary import Vocabulary, ids_of

_SMOOTHING = 0.5  # added to the count of each label
_FALLBACK_LABELS = 3.0  # how many labels the fallback's priors are worth


class Labelled(NamedTuple):
    lemma: str  # the word, as a headword is spelt
    occurrence: Occurrence
    labels: list[str]  # each is a right answer


class _TaggedSense(NamedTuple):
    key: str
    prior: float
    parts: int
    gloss: str
    output: int = -1
    source: int = -1


class LabelledSenses:
    """The fallback's headwords come first, and keep their ids."""

    def __init__(self, examples: Sequence[Labelled], fallback: NamedCatalogue | None, all_listed: bool = False) -> None:
        self._examples = examples
        self._fallback = fallback
        self.counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._parts: dict[tuple[str, str], int] = defaultdict(int)
        for lemma, occurrence, labels in examples:
            if not lemma:
                raise InputError(f"The labelled word {occurrence.word!r} has no letter or digit. Remove its rows.")
            for label in labels:
                self.counts[lemma][label] += 1 / len(labels)
                self._parts[lemma, label] |= part_bits(occurrence.pos)
        for lemma in self.counts if all_listed else ():
            self._add_listed(lemma)
        if all(len(senses) < 2 for senses in self.counts.values()):
            raise InputError("No word has two different labels, so there is nothing to learn. Label more senses.")
        self._n_lemmas_with = Counter(label for _, label in self._parts)
        self.ids = ids_of(dict.fromkeys([*(fallback.headwords.words if fallback else ()), *self.counts]))

    def _add_listed(self, lemma: str) -> None:
        """Unless its labels are not the fallback's keys, whose senses would then be their doubles."""
        listed = self._listed(lemma)
        if self.counts[lemma].keys() <= listed.keys():
            for key, sense in listed.items():
                self.counts[lemma][key] += 0
                self._parts[lemma, key] = sense.parts

    def pseudo_counts(self) -> Array:
        """For each of the network's outputs."""
        return np.array([count for lemma in self.ids if lemma in self.counts for count in self._pseudo_counts(lemma)])

    def right_answers(self) -> Array:
        """For each example, which of its word's outputs are right."""
        places = {lemma: ids_of(senses) for lemma, senses in self.counts.items()}
        right = np.zeros((len(self._examples), max(map(len, places.values()))), bool)
        for row, (lemma, _, labels) in zip(right, self._examples, strict=True):
            for label in labels:
                row[places[lemma][label]] = True
        return right

    def arrays(self, vocabulary: Vocabulary) -> dict[str, Array]:
        by_word = [sorted(self._senses(lemma), key=lambda sense: -sense.prior) for lemma in self.ids]
        keys, priors, parts, glosses, outputs, sources = zip(*chain.from_iterable(by_word), strict=True)
        headwords = Vocabulary(list(self.ids), vocabulary.counts_of(list(self.ids)))
        n_outputs = [len(self.counts.get(lemma, ())) for lemma in self.ids]
        return {
            **NameArrays.of(headwords, keys, glosses, parts),
            **SenseArrays.pack(sense_offsets=offsets_of(list(map(len, by_word))), priors=priors),
            **OutputArrays.pack(output_offsets=offsets_of(n_outputs), outputs=outputs, sources=sources),
        }

    def _listed(self, lemma: str) -> dict[str, _TaggedSense]:
        """A word's senses in the fallback, by key."""
        known = self._fallback
        if known is None or (word := known.headwords.find(lemma)) < 0:
            return {}
        senses = (
            _TaggedSense(known.keys[sense], known.priors[sense], known.parts[sense], known.glosses[sense], source=sense)
            for sense in known.of_word(word)
        )
        return {sense.key: sense for sense in senses}

    def _pseudo_counts(self, lemma: str) -> list[float]:
        priors = {key: sense.prior for key, sense in self._listed(lemma).items()}
        return [_SMOOTHING + _FALLBACK_LABELS * priors.get(label, 0) for label in self.counts[lemma]]

    def _senses(self, lemma: str) -> Iterator[_TaggedSense]:
        """The fallback's for the parts of speech that have no label, and then the labelled ones."""
        listed = self._listed(lemma)
        labels = self.counts.get(lemma, {})
        labelled_parts = reduce(or_, (self._parts[lemma, label] for label in labels), 0)
        kept = [sense for sense in listed.values() if sense.key not in labels and not sense.parts & labelled_parts]
        yield from kept
        if not labels:
            return
        counts = np.add(list(labels.values()), self._pseudo_counts(lemma))
        left_over = max(1 - sum(sense.prior for sense in kept), 1e-9)
        priors = counts / counts.sum() * left_over
        for output, label in enumerate(labels):
            key = label if label in listed else self._unlisted_key(lemma, label)
            gloss = listed[label].gloss if label in listed else ""
            yield _TaggedSense(key, priors[output], self._parts[lemma, label], gloss, output=output)

    def _unlisted_key(self, lemma: str, label: str) -> str:
        is_fallback_key = self._fallback is not None and label in self._fallback.ids
        return shared_key(lemma, label) if self._n_lemmas_with[label] > 1 or is_fallback_key else label
