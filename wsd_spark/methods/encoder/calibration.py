"""What an encoder's states are usually like in a corpus."""

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, rarity, unit
from wsd_spark.encoding.pretrained import Pretrained, encoder_of
from wsd_spark.encoding.rule import moments
from wsd_spark.encoding.sentences import sentences_at, spelt_out
from wsd_spark.model.scorer import sampled_targets
from wsd_spark.senses.occurrences import windows_at
from wsd_spark.text.marks import Stream
from wsd_spark.text.vocabulary import Vocabulary

_WINDOWS, _REACH = 150, 10
_SWAPPED = 0.6  # of the rarest words


def calibrate(pretrained: Pretrained, excerpt: Stream, vocabulary: Vocabulary) -> dict[str, Array]:
    """A `StateRule`'s arrays, from an excerpt: no word's senses may depend on which other words are encoded."""
    positions = np.flatnonzero(excerpt.tokens != BOUNDARY)
    middles = positions[:: max(len(positions) // _WINDOWS, 1)]
    batch, _ = sampled_targets(windows_at(excerpt, middles, _REACH))
    targets = np.flatnonzero(batch.tokens != BOUNDARY)

    def states_in(tokens: Array) -> Array:
        text = spelt_out(batch._replace(tokens=tokens), vocabulary.words)
        return encoder_of(pretrained).states(sentences_at(text, targets, targets)).astype(np.float32)

    states = states_in(batch.tokens)
    rarities = rarity(vocabulary.counts)[batch.tokens[targets]]
    found = moments(states, rarities)
    rng = np.random.default_rng(0)
    are_swapped = rng.random(len(targets)) < _SWAPPED * rarities
    tokens = batch.tokens.copy()
    tokens[targets[are_swapped]] = rng.permutation(tokens[targets[are_swapped]])
    change = (states_in(tokens) - states)[are_swapped].sum(axis=0)
    return {**found, "misfit": unit(change / found["deviations"])}
