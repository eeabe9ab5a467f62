"""The seam between a model and whatever gives its senses their probabilities."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.senses.occurrences import Encoded
from wsd_spark.senses.posteriors import Posteriors
from wsd_spark.senses.rules import Context, Rule
from wsd_spark.text.batch import Batch
from wsd_spark.text.marks import EDGE, Stream


class Targets(NamedTuple):
    """Occurrences of headwords in a batch."""

    firsts: Array  # the position of each one's first token
    lasts: Array
    headwords: Array
    parts: Array | None = None
    """The parts of speech that each may be, as bits. Without them, any."""
    are_literal: bool = False
    """Whether each is known to be one token whose id is its headword's, which spares a scorer some work."""
    encoded: Encoded | None = None  # their states, where a build has them already

    def take(self, chosen: Array) -> "Targets":
        parts = None if self.parts is None else self.parts[chosen]
        encoded = self.encoded and self.encoded._replace(states=self.encoded.states[chosen])
        places = self.firsts[chosen], self.lasts[chosen]
        return Targets(*places, self.headwords[chosen], parts, self.are_literal, encoded)


class Scorer(Protocol):
    """A batch holds every token of its texts. Ids past the model's vocabulary are words that it does not know."""

    def posteriors(self, batch: Batch, targets: Targets) -> Posteriors: ...

    def explain(self, batch: Batch, target: Targets) -> tuple[Array, int]:
        """For a single target, the same chances, and how many context words they rest on. It should start quickly."""


@runtime_checkable
class MixtureScorer(Scorer, Protocol):
    """The scorer of induced senses, whose rule can make more of them from examples."""

    @property
    def rule(self) -> Rule: ...

    def context_at(self, batch: Batch, target: Targets) -> Context: ...


def stream_around(batch: Batch, target: Targets, word: int, n_words: int) -> tuple[Stream, int]:
    """The known tokens, with `word` for a single target, and the position of that."""
    first = target.firsts.item()
    tokens = batch.tokens.copy()
    tokens[first] = word
    is_kept = tokens < n_words
    is_kept[first + 1 : target.lasts.item() + 1] = False
    return Stream(tokens, batch.marks).only(is_kept), int(is_kept[:first].sum())


def sampled_targets(windows: Stream, encoded: Encoded | None = None) -> tuple[Batch, Targets]:
    """A build's sample, with a headword in the middle of each window. It has ids and marks, and no text."""
    n_windows, width = windows.tokens.shape
    tokens = np.column_stack([windows.tokens, np.full(n_windows, BOUNDARY, np.int32)]).reshape(-1)
    marks = np.column_stack([windows.marks, np.full(n_windows, EDGE, np.uint8)]).reshape(-1)
    offsets = np.arange(n_windows + 1) * (width + 1)
    nowhere = np.broadcast_to(0, tokens.size)
    middles = offsets[:-1] + width // 2
    batch = Batch([""] * n_windows, tokens, offsets, nowhere, nowhere, marks)
    return batch, Targets(middles, middles, windows.tokens[:, width // 2], are_literal=True, encoded=encoded)
