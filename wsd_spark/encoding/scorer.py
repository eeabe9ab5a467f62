"""The scorer of senses whose components are compared with an encoder's states."""

from functools import cached_property

import numpy as np

from wsd_spark.arrays import Array, runs
from wsd_spark.encoding.pretrained import Pretrained, encoder_of
from wsd_spark.encoding.rule import StateRule
from wsd_spark.encoding.sentences import extents, sentences_at, spelt_out
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.layout import stored_rule
from wsd_spark.model.scorer import Targets, stream_around
from wsd_spark.model.stored import Contents
from wsd_spark.senses.mixtures import Mixtures, mixtures_in
from wsd_spark.senses.posteriors import Posteriors, posteriors_of
from wsd_spark.senses.rules import Context
from wsd_spark.text.batch import Batch
from wsd_spark.text.marks import cases

TARGETS_AT_ONCE = 1 << 13


class EncoderScorer:
    """A target whose word has one sense, or that stands alone, gets its priors and is not encoded."""

    def __init__(self, contents: Contents, catalogue: Catalogue, as_headwords: bool = False) -> None:
        """`as_headwords` says that the encoder sees each target's headword, and not its form."""
        self._contents = contents
        self._catalogue = catalogue
        self._as_headwords = as_headwords
        self._pretrained = Pretrained.of_model(contents)

    def posteriors(self, batch: Batch, targets: Targets) -> Posteriors:
        senses, offsets = self._catalogue.of_words(targets.headwords)
        chances = self._catalogue.priors[senses]
        asked = np.flatnonzero((np.diff(offsets) > 1) & (_n_context_words(batch, targets) > 0))
        asked = asked[np.argsort(targets.firsts[asked], kind="stable")]  # those of a sentence then come together
        for start in range(0, len(asked), TARGETS_AT_ONCE):
            some = asked[start : start + TARGETS_AT_ONCE]
            points = self.rule.points(self.states(batch, targets.take(some)))
            seen_cases = cases(batch.marks[targets.firsts[some]])
            for word in np.unique(targets.headwords[some]).tolist():
                own = np.flatnonzero(targets.headwords[some] == word)
                found = self._chances(word, points[own], seen_cases[own])
                chances[runs(offsets[some[own]], np.full(len(own), found.shape[1]))] = found.ravel()
        return posteriors_of(offsets, senses, chances)

    def explain(self, batch: Batch, target: Targets) -> tuple[Array, int]:
        return self.posteriors(batch, target).chances, _n_context_words(batch, target).item()

    def context_at(self, batch: Batch, target: Targets) -> Context:
        around = stream_around(batch, target, target.headwords.item(), len(self._catalogue.vocabulary))
        return self.rule.context(*around)._replace(state=self.states(batch, target)[0])

    def states(self, batch: Batch, targets: Targets) -> Array:
        if targets.encoded and targets.encoded.digest == self._pretrained.record.digest:
            return targets.encoded.states
        if not any(batch.texts):
            batch = spelt_out(batch, self._catalogue.vocabulary.words)
        words = self._catalogue.headwords.words
        headwords = [words[word] for word in targets.headwords.tolist()] if self._as_headwords else None
        return encoder_of(self._pretrained).states(sentences_at(batch, targets.firsts, targets.lasts, headwords))

    @cached_property
    def rule(self) -> StateRule:
        return stored_rule(StateRule, self._contents.manifest, self._contents.arrays)

    def _chances(self, word: int, points: Array, seen_cases: Array) -> Array:
        """A row for each occurrence of a word."""
        components = self._mixtures.components_of(word)
        chances = components.chances(points @ components.vectors.T / self.rule.temperature, seen_cases)
        return chances @ np.eye(len(self._catalogue.of_word(word)), dtype=np.float32)[components.senses]

    @cached_property
    def _mixtures(self) -> Mixtures:
        return mixtures_in(self._contents.rows)


def _n_context_words(batch: Batch, targets: Targets) -> Array:
    starts, stops = extents(batch, targets.firsts, targets.lasts)
    return stops - starts - (targets.lasts + 1 - targets.firsts)
