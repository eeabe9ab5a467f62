"""A model that a network tags with, and perhaps a fitted lexicon for the words that it was not trained on."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wsd_spark.arrays import Array, owners
from wsd_spark.model.fitted import FittedModel
from wsd_spark.model.forms import Targets
from wsd_spark.model.named import NamedModel
from wsd_spark.model.stored import Contents

if TYPE_CHECKING:
    from wsd_spark.tagger.contexts import Contexts
    from wsd_spark.tagger.network import Choices, Network
    from wsd_spark.text.encoder import Encoded


class SupervisedModel(NamedModel):
    """A word's labelled senses share the probability that the fallback leaves to their parts of speech."""

    @cached_property
    def network(self) -> "Network":
        from wsd_spark.tagger.requirement import require_torch

        require_torch()
        from wsd_spark.config.dictionary import TaggerSettings
        from wsd_spark.tagger.network import network_of

        settings = TaggerSettings(**self.contents.manifest["training"]["settings"]["tagger"])
        return network_of(_Prefixed(self.contents.arrays, "network_"), settings)

    @cached_property
    def fallback(self) -> FittedModel:
        arrays = _Prefixed(self.contents.arrays, "fallback_")
        return FittedModel(Contents(self.contents.manifest["fallback"], arrays, self.contents.uri))

    def inputs(self, texts: Sequence[str], encoded: "Encoded", targets: Targets) -> tuple["Contexts", "Choices"]:
        """What the network takes, for targets whose words it has labels for."""
        from wsd_spark.tagger.contexts import contexts_of
        from wsd_spark.tagger.network import Choices

        offsets = self.contents.arrays["output_offsets"]
        contexts = contexts_of(texts, encoded, len(self.catalogue.vocabulary), targets.firsts, targets.lasts)
        return contexts, Choices(offsets[targets.words], offsets[targets.words + 1] - offsets[targets.words])

    def posteriors(self, texts: Sequence[str], encoded: "Encoded", targets: Targets) -> tuple[Array, Array]:
        senses, offsets = self.sense_runs(targets.words)
        target_of, outputs = owners(offsets), self.contents.arrays["outputs"][senses]
        chances, n_context_words = np.zeros(len(senses)), np.zeros(len(targets.words), np.int64)
        if len(untrained := np.flatnonzero(outputs < 0)):
            asked, row_of = np.unique(target_of[untrained], return_inverse=True)
            chances[untrained], n_context_words[asked] = self._fall_back(
                texts, targets.take(asked), row_of, senses[untrained]
            )
        if len(trained := np.flatnonzero(outputs >= 0)):
            asked, row_of = np.unique(target_of[trained], return_inverse=True)
            answers, n_context_words[asked] = self._run_network(texts, encoded, targets.take(asked))
            left_over = np.maximum(1 - np.add.reduceat(chances, offsets[:-1]), 1e-6)
            chances[trained] = answers[row_of, outputs[trained]] * left_over[target_of[trained]]
        return np.where(n_context_words[target_of] > 0, chances, self.catalogue.priors[senses]), n_context_words

    def _run_network(self, texts: Sequence[str], encoded: "Encoded", targets: Targets) -> tuple[Array, Array]:
        network = self.network
        from wsd_spark.tagger.contexts import count_words

        contexts, choices = self.inputs(texts, encoded, targets)
        n_words = count_words(contexts, network.settings.window, network.settings.topic_window)
        return network.posteriors(contexts, choices), n_words

    def _fall_back(self, texts: Sequence[str], targets: Targets, row_of: Array, senses: Array) -> tuple[Array, Array]:
        """The two models number the fallback's headwords alike, and find the same tokens in a text."""
        chances, n_context_words = self.fallback.posteriors(texts, self.fallback.encode(texts), targets)
        starts = self.fallback.sense_runs(targets.words)[1][:-1] - self.fallback.catalogue.offsets[targets.words]
        return chances[starts[row_of] + self.contents.arrays["sources"][senses]], n_context_words


class _Prefixed(Mapping[str, Array]):
    """The arrays whose names start alike, under the rest of their names."""

    def __init__(self, arrays: Mapping[str, Array], prefix: str) -> None:
        self._arrays, self._prefix = arrays, prefix

    def __getitem__(self, name: str) -> Array:
        return self._arrays[self._prefix + name]

    def __iter__(self) -> Iterator[str]:
        return (name.removeprefix(self._prefix) for name in self._arrays if name.startswith(self._prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)
