"""Scoring by the network, and by a fitted lexicon for the senses that it has no labels for."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wsd_spark.arrays import Array, owners
from wsd_spark.dictionary.named_catalogue import NamedCatalogue
from wsd_spark.dictionary.scorer import fitted_scorer
from wsd_spark.model.finder import WordFinder
from wsd_spark.model.groups import ArrayGroup, Namespace, required
from wsd_spark.model.scorer import Targets
from wsd_spark.model.stored import Contents
from wsd_spark.senses.posteriors import Posteriors, posteriors_of
from wsd_spark.supervised.contexts import Choices, Contexts, contexts_of, count_context
from wsd_spark.supervised.requirement import require_torch
from wsd_spark.text.batch import Batch

if TYPE_CHECKING:
    from wsd_spark.supervised.network import Network

NETWORK = Namespace("network_")
FALLBACK = Namespace("fallback_")
_LEAST_LEFT_OVER = 1e-6  # labelled senses keep some chance, however sure the fallback is of another part of speech


class OutputArrays(ArrayGroup):
    output_offsets = required(np.int64)  # where each headword's rows of the network's output start
    outputs = required(np.int32)  # each sense's place among its word's rows, or -1 if it is the fallback's
    sources = required(np.int32)  # the fallback's id for each sense, or -1


def network_inputs(batch: Batch, targets: Targets, n_words: int, output_offsets: Array) -> tuple[Contexts, Choices]:
    """For targets whose words have labels."""
    starts = output_offsets[targets.headwords]
    choices = Choices(starts, output_offsets[targets.headwords + 1] - starts)
    return contexts_of(batch, n_words, targets.firsts, targets.lasts), choices


class NetworkScorer:
    """A word's labelled senses share the probability that the fallback leaves to their parts of speech."""

    def __init__(self, contents: Contents, catalogue: NamedCatalogue) -> None:
        self._contents = contents
        self._catalogue = catalogue
        self._stored = OutputArrays(contents.arrays)

    def posteriors(self, batch: Batch, targets: Targets) -> Posteriors:
        senses, offsets = self._catalogue.of_words(targets.headwords)
        chances, _ = self._chances(batch, targets, senses, owners(offsets))
        return posteriors_of(offsets, senses, chances)

    def explain(self, batch: Batch, target: Targets) -> tuple[Array, int]:
        senses, offsets = self._catalogue.of_words(target.headwords)
        if self._stored.outputs[senses].max() < 0:
            return self._fallback.explain(batch, target, self._stored.sources[senses])
        chances, n_context_words = self._chances(batch, target, senses, owners(offsets))
        return chances, int(n_context_words[0])

    def _chances(self, batch: Batch, targets: Targets, senses: Array, target_of: Array) -> tuple[Array, Array]:
        """Of each of the targets' senses. Also how many words the network saw, for each target that it was asked."""
        chances = np.zeros(len(senses))
        outputs = self._stored.outputs[senses]
        is_labelled = outputs >= 0
        if not is_labelled.all():
            asked, row_of = np.unique(target_of[~is_labelled], return_inverse=True)
            sources = self._stored.sources[senses[~is_labelled]]
            chances[~is_labelled] = self._fallback.chances(batch, targets.take(asked), row_of, sources)
        if not is_labelled.any():
            return chances, np.zeros(0, np.int64)
        left_over = np.maximum(1 - np.bincount(target_of, chances), _LEAST_LEFT_OVER)
        asked, row_of = np.unique(target_of[is_labelled], return_inverse=True)
        answers, n_context_words = self._run_network(batch, targets.take(asked))
        chances[is_labelled] = answers[row_of, outputs[is_labelled]] * left_over[target_of[is_labelled]]
        has_no_context = np.isin(target_of, asked[n_context_words == 0])
        return np.where(has_no_context, self._catalogue.priors[senses], chances), n_context_words

    def _run_network(self, batch: Batch, targets: Targets) -> tuple[Array, Array]:
        """A row of posteriors for each target, and how many known words it rests on."""
        n_words = len(self._catalogue.vocabulary)
        contexts, choices = network_inputs(batch, targets, n_words, self._stored.output_offsets)
        settings = self._network.settings
        return self._network.posteriors(contexts, choices), count_context(
            contexts, settings.window, settings.topic_window
        )

    @cached_property
    def _network(self) -> "Network":
        require_torch()
        from wsd_spark.config.dictionary import TrainSettings
        from wsd_spark.supervised.network import network_of

        training = self._contents.manifest.training
        assert training is not None
        return network_of(NETWORK.unpack(self._contents.arrays), TrainSettings(**training.settings).tagger)

    @cached_property
    def _fallback(self) -> "_Fallback":
        manifest, arrays, uri = self._contents
        assert manifest.fallback is not None
        return _Fallback(Contents(manifest.fallback, FALLBACK.unpack(arrays), uri))


class _Fallback:
    """It numbers its headwords as the tagger does, and finds the same tokens in a text, but has its own vocabulary."""

    def __init__(self, contents: Contents) -> None:
        self._catalogue = NamedCatalogue(contents)
        self._scorer = fitted_scorer(contents, self._catalogue)
        self._reader = WordFinder(contents.manifest.tokeniser, self._catalogue.vocabulary)

    def chances(self, batch: Batch, targets: Targets, row_of: Array, senses: Array) -> Array:
        """Of some of its own senses, each at the target that `row_of` names."""
        found = self._scorer.posteriors(self._reader.read(batch.texts), targets)
        places = senses - self._catalogue.offsets[targets.headwords[row_of]]
        return found.chances[found.offsets[row_of] + places]

    def explain(self, batch: Batch, target: Targets, senses: Array) -> tuple[Array, int]:
        chances, n_context_words = self._scorer.explain(self._reader.read_query(batch.texts[0]), target)
        return chances[senses - self._catalogue.offsets[target.headwords]], n_context_words
