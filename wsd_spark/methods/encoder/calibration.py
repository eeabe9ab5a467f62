"""What an encoder's states are usually like in a corpus."""

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, rarity
from wsd_spark.encoding.pretrained import Pretrained, encoder_of
from wsd_spark.encoding.rule import moments
from wsd_spark.encoding.sentences import sentences_at, spelt_out
from wsd_spark.model.scorer import sampled_targets
from wsd_spark.senses.occurrences import windows_at
from wsd_spark.text.marks import Stream
from wsd_spark.text.vocabulary import Vocabulary

_WINDOWS, _REACH = 200, 10


def usual_moments(pretrained: Pretrained, excerpt: Stream, vocabulary: Vocabulary) -> dict[str, Array]:
    """Of the content words of an excerpt, so that no word's senses depend on which other words are encoded."""
    positions = np.flatnonzero(excerpt.tokens != BOUNDARY)
    middles = positions[:: max(len(positions) // _WINDOWS, 1)]
    batch, _ = sampled_targets(windows_at(excerpt, middles, _REACH))
    targets = np.flatnonzero(batch.tokens != BOUNDARY)
    states = encoder_of(pretrained).states(sentences_at(spelt_out(batch, vocabulary.words), targets, targets))
    return moments(states, rarity(vocabulary.counts)[batch.tokens[targets]])
