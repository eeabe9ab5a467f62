"""Linking induced senses to a dictionary's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, softmax
from wsd_spark.errors import InputError
from wsd_spark.model.fitted import FittedModel
from wsd_spark.model.model import Model
from wsd_spark.model.named import NamedModel
from wsd_spark.model.word_vectors import word_vectors_of

_TEMPERATURE = 0.1


class Link(NamedTuple):
    sense: str
    count_in_corpus: int
    label: str
    target: str | None
    """The dictionary's sense, or None if none is near enough."""
    confidence: float
    """The best dictionary sense's probability among those of the word."""
    similarity: float
    """The highest cosine with any of them."""
    gloss: str


def link_senses(induced: Model, fitted: Model, words: Sequence[str] | None, min_similarity: float) -> list[Link]:
    """For the given words or, by default, for all that both models know."""
    if isinstance(induced, NamedModel) or not isinstance(fitted, FittedModel):
        raise InputError("Give a model of induced senses, and then the model that fit-lexicon made from it.")
    if fitted.contents.manifest["fit"]["source"] != induced.contents.manifest.get("version"):
        raise InputError(f"{fitted.contents.uri} was fitted to other vectors. Run fit-lexicon on this model.")
    vectors, counts = word_vectors_of(induced), induced.sense_counts
    directions = vectors.directions(np.vstack([vectors.targets, induced.vectors]))[len(vectors.targets) :]
    links = []
    for word in words or [word for word in induced if fitted.headword_of(word) >= 0]:
        candidates = fitted.catalogue.of_word(fitted.word_id(word))
        for sense in induced.catalogue.of_word(induced.word_id(word)):
            best, confidence, similarity = _best(directions[sense], fitted, candidates)
            described, is_near = induced.catalogue.describe(sense, n_examples=0), similarity >= min_similarity
            target, gloss = (fitted.catalogue.keys[best], fitted.catalogue.glosses[best]) if is_near else (None, "")
            links.append(
                Link(described.key, round(counts[sense]), described.label, target, confidence, similarity, gloss)
            )
    return links


def _best(direction: Array, fitted: FittedModel, candidates: range) -> tuple[int, float, float]:
    """The dictionary's priors are of another corpus, so they count half."""
    own = slice(candidates.start, candidates.stop)
    cosines = fitted.mixtures.component_vectors[own, : len(direction)] @ direction
    chances = softmax(cosines / _TEMPERATURE + fitted.mixtures.component_biases[own] / 2)
    return candidates[chances.argmax()], float(chances.max()), float(cosines.max())
