"""Linking induced senses to a dictionary's."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from wsd_spark.arrays import Array, softmax, unit
from wsd_spark.dictionary.forms import FormFinder
from wsd_spark.dictionary.named_catalogue import NamedCatalogue
from wsd_spark.dictionary.word_vectors import centroid_rule_of, word_vectors_of
from wsd_spark.errors import InputError
from wsd_spark.model.layout import SenseArrays
from wsd_spark.model.manifest import Kind
from wsd_spark.model.model import Model
from wsd_spark.senses.mixtures import Mixtures, mixtures_in

_TEMPERATURE = 0.1
_SAME_SPACE = 0.97  # the mean cosine of two whitenings of the same vectors is above this
_PRIOR_WEIGHT = 0.5  # the dictionary's priors are of another corpus


class Link(NamedTuple):
    word: str
    sense: str
    count_in_corpus: int
    label: str
    target: str | None  # the dictionary's sense, or None if none is near enough
    confidence: float  # the best dictionary sense's probability among those of the word
    similarity: float  # the highest cosine with any of them
    gloss: str
    name: str | None  # the induced sense's


def link_senses(induced: Model, fitted: Model, words: Sequence[str] | None, min_similarity: float) -> list[Link]:
    """For the given words or, by default, for all that both models know."""
    if induced.manifest.kind != Kind.induced or fitted.manifest.fit is None:
        raise InputError("Give a model of induced senses, and then the model that fit-lexicon made from it.")
    if fitted.manifest.fit.source != induced.manifest.unedited_version:
        raise InputError(f"{fitted.contents.uri} was fitted to other vectors. Run fit-lexicon on this model.")
    catalogue, finder = cast(NamedCatalogue, fitted.catalogue), cast(FormFinder, fitted.finder)
    mixtures = mixtures_in(fitted.contents.arrays)
    directions = sense_directions(induced)
    links = []
    spellings = zip(induced, fitted.tokeniser.headwords(list(induced)), strict=True)
    for word in words or [word for word, spelling in spellings if finder.headwords_spelt(spelling)]:
        headwords = finder.headwords_spelt(catalogue.headwords.words[fitted.word_id(word)])
        candidates = [sense for headword in headwords for sense in catalogue.of_word(headword)]
        for sense in induced.catalogue.of_word(induced.word_id(word)):
            best, confidence, similarity = _best(directions[sense], mixtures, candidates)
            is_near = similarity >= min_similarity
            described = induced.catalogue.describe(sense, n_examples=0)
            link = Link(
                word=induced.catalogue.word(sense),
                sense=described.key,
                count_in_corpus=round(induced.catalogue.counts[sense]),
                label=described.label,
                target=catalogue.keys[best] if is_near else None,
                confidence=confidence,
                similarity=similarity,
                gloss=catalogue.glosses[best] if is_near else "",
                name=described.name,
            )
            links.append(link)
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
    directions = vectors.directions(np.vstack([vectors.targets, induced.required_vectors().matrix]))
    of_words, of_senses = directions[:n_words], directions[n_words:]
    rule = centroid_rule_of(induced)
    is_same_space = rule is not None and _agree(unit(rule.features[:, :size]), of_words[: len(rule.features)])
    centroids = SenseArrays(induced.contents.arrays).centroids if is_same_space else None
    if centroids is None:
        return of_senses
    return np.where(centroids.any(axis=1, keepdims=True), unit(centroids), of_senses)


def _agree(directions: Array, others: Array) -> bool:
    return np.einsum("nd,nd->n", directions, others).mean() > _SAME_SPACE


def _best(direction: Array, mixtures: Mixtures, candidates: list[int]) -> tuple[int, float, float]:
    """The likeliest candidate, its probability, and the highest cosine with any. Each has one component."""
    cosines = mixtures.component_vectors[candidates, : len(direction)] @ direction
    chances = softmax(cosines / _TEMPERATURE + mixtures.component_biases[candidates] * _PRIOR_WEIGHT)
    return candidates[chances.argmax()], float(chances.max()), float(cosines.max())
