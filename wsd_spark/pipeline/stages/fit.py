"""What a build stores to give its tags a fit."""

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.config.settings import IceSettings
from wsd_spark.methods.ice.space import make_space
from wsd_spark.model.layout import FitArrays
from wsd_spark.pipeline.stages.sample import Sample
from wsd_spark.senses.bags import thinned
from wsd_spark.senses.fit import fit_features, topics_at, usual_contexts
from wsd_spark.senses.occurrences import middles

_MOST_OCCURRENCES = 200  # of a sense


def word_arrays(word_vectors: Array, counts: Array) -> dict[str, Array]:
    return FitArrays.pack(features=fit_features(make_space(word_vectors, None, counts, IceSettings()).features, counts))


def sense_arrays(features: Array, sample: Sample, labels: Array, n_senses: int) -> dict[str, Array]:
    """`labels` has the sense of each occurrence."""
    members, offsets = thinned(labels, n_senses, _MOST_OCCURRENCES)
    # A boundary ends each window, which may be narrower than fit's.
    windows = np.pad(sample.windows[members], [(0, 0), (1, 1)], constant_values=BOUNDARY)
    topics = topics_at(features, windows.reshape(-1), middles(windows))
    return FitArrays.pack(**usual_contexts(topics, offsets, sample.passages[members])._asdict())
