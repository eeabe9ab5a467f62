"""Linking induced senses to a dictionary's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, softmax, unit
from wsd_spark.errors import InputError
from wsd_spark.model.fitted import FittedModel
from wsd_spark.model.model import Model
from wsd_spark.model.named import NamedModel
from wsd_spark.model.word_vectors import word_vectors_of
from wsd_spark.senses.rules import CentroidRule

_TEMPERATURE = 0.1


class Link(NamedTuple):
    word: str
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
    directions, counts = sense_directions(induced), induced.sense_counts
    links = []
    for word in words or [word for word in induced if fitted.headword_of(word) >= 0]:
        candidates = _candidates(fitted, fitted.word_id(word))
        for sense in induced.catalogue.of_word(induced.word_id(word)):
            best, confidence, similarity = _best(directions[sense], fitted, candidates)
            described, is_near = induced.catalogue.describe(sense, n_examples=0), similarity >= min_similarity
            target, gloss = (fitted.catalogue.keys[best], fitted.catalogue.glosses[best]) if is_near else (None, "")
            links.append(
                Link(word, described.key, round(counts[sense]), described.label, target, confidence, similarity, gloss)
            )
    return links


def new_senses(links: Sequence[Link], min_similarity: float) -> list[Link]:
    """Those with no link, the common and clearly different first.

    Words with no linked sense at all come last: most are function words, whose contexts are like no gloss.
    """
    linked = {link.word for link in links if link.target}
    return sorted(
        (link for link in links if not link.target),
        key=lambda link: (link.word not in linked, (link.similarity - min_similarity) * np.log1p(link.count_in_corpus)),
    )


def sense_directions(induced: Model) -> Array:
    """Unit vectors in the space that lexicons are fitted in.

    The mean of a sense's contexts shows a new sense more clearly than its vector does, which stays near its word's.
    """
    vectors = word_vectors_of(induced)
    n_words, size = vectors.targets.shape
    directions, rule = vectors.directions(np.vstack([vectors.targets, induced.vectors])), induced.rule
    is_same_space = isinstance(rule, CentroidRule) and np.allclose(
        unit(rule.features[:, :size]), directions[:n_words], atol=0.01
    )
    centroids = induced.contents.arrays.get("centroids") if is_same_space else None
    if centroids is None:
        return directions[n_words:]
    return np.where(centroids.any(axis=1, keepdims=True), unit(centroids), directions[n_words:])


def _candidates(fitted: FittedModel, headword: int) -> list[int]:
    """Its senses, and those of a lemma that it is also a form of, as *windows* is."""
    form = fitted.forms.spellings.find(fitted.catalogue.headwords.words[headword])
    words = dict.fromkeys([headword, int(fitted.forms.words[form]) if form >= 0 else headword])
    return [sense for word in words for sense in fitted.catalogue.of_word(word)]


def _best(direction: Array, fitted: FittedModel, candidates: list[int]) -> tuple[int, float, float]:
    """The dictionary's priors are of another corpus, so they count half."""
    cosines = fitted.mixtures.component_vectors[candidates, : len(direction)] @ direction
    chances = softmax(cosines / _TEMPERATURE + fitted.mixtures.component_biases[candidates] / 2)
    return candidates[chances.argmax()], float(chances.max()), float(cosines.max())
