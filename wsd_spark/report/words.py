"""The words that a report features, with their examples and clouds."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.model.layout import FitArrays, SenseArrays
from wsd_spark.model.model import Model
from wsd_spark.model.results import Example
from wsd_spark.text.function_words import function_words

_FREQUENT = 2000  # so many ambiguous words are ranked
_BY_PRIOR, _BY_FOCUS, _BY_COUNT = 0.15, 0.7, 0.08  # powers in that ranking
_FULL_FOCUS = 0.62  # more is the mark of set phrases, and not of a clearer meaning
_SHORTEST = 3
_FEWEST_DOTS = 8


def choose_words(model: Model, named: Sequence[str], top: int) -> list[int]:
    """The named words, up to `top` whose senses have names, and then the `top` most clearly ambiguous."""
    headwords = model.catalogue.headwords
    chosen = dict.fromkeys(map(model.word_id, named))
    chosen |= dict.fromkeys(
        islice(dict.fromkeys(model.catalogue.headword_of[list(model.catalogue.names)].tolist()), top)
    )
    is_candidate = (np.diff(model.catalogue.offsets) > 1) & ~function_words(headwords.counts, least_share=0)
    by_count = np.argsort(-headwords.counts, kind="stable")
    candidates = by_count[is_candidate[by_count]][: max(_FREQUENT, top)].tolist()
    ranked = sorted(candidates, key=lambda word: -_ambiguity(model, word))
    others = (word for word in ranked if word not in chosen and _is_wordlike(headwords.words[word]))
    return [*chosen, *islice(others, top)]


def _is_wordlike(word: str) -> bool:
    return len(word) >= _SHORTEST and not word[0].isdigit()


def _ambiguity(model: Model, word: int) -> float:
    """High for a frequent word with two large senses that are far apart, and that each keep to their own contexts."""
    senses = model.catalogue.of_word(word)
    directions = _directions(model, senses)
    focus = np.clip(FitArrays(model.contents.arrays).levels[senses, 0], 0, _FULL_FOCUS) if model.fit else 1
    weights = model.catalogue.priors[senses] ** _BY_PRIOR * focus**_BY_FOCUS
    clarity = (np.outer(weights, weights) * (1 - directions @ directions.T)).max()
    return float(clarity * (1 + model.catalogue.headwords.counts[word]) ** _BY_COUNT)


def _directions(model: Model, senses: range) -> Array:
    """Those of their substitutes' topics, which part meanings better than their own vectors do."""
    substitutes = SenseArrays(model.contents.arrays).substitutes
    if model.fit and substitutes is not None:
        return unit(unit(FitArrays(model.contents.arrays).features[substitutes[senses]]).sum(axis=1))
    return unit(model.vectors.matrix[senses]) if model.vectors else np.eye(len(senses))


def pictured_examples(model: Model, word: int) -> list[list[dict[str, Any]]]:
    """For each sense."""
    examples = list(map(model.catalogue.examples, model.catalogue.of_word(word)))
    places = iter(_cloud(model, [example for own in examples for example in own]))
    return [[_occurrence(example, next(places, None)) for example in own] for own in examples]


def _occurrence(example: Example, place: list[int] | None) -> dict[str, Any]:
    text, start, stop, probability = example  # cut here, since JavaScript counts an emoji as two characters
    return {"text": [text[:start], text[start:stop], text[stop:]], "p": round(probability, 2), "at": place}


def _cloud(model: Model, examples: list[Example]) -> list[list[int]]:
    """Places from 0 to 1,000: the first two principal components of the sentences' vectors.

    The word itself is left out, or its own sense vector would pull the senses apart whatever the contexts say.
    """
    if len(examples) < _FEWEST_DOTS or model.vectors is None:
        return []
    vectors = model.embed([f"{example.text[: example.start]} {example.text[example.stop :]}" for example in examples])
    places = _principal_components(vectors.astype(float))
    return np.rint(1000 * (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)).astype(int).tolist()


def _principal_components(vectors: Array) -> Array:
    centred = vectors - vectors.mean(axis=0)
    values, axes = np.linalg.eigh(centred @ centred.T)
    places = axes[:, :-3:-1] * np.sqrt(np.maximum(values[:-3:-1], 0))
    return places * np.where(places[0] > 0, -1, 1)  # an axis's sign is arbitrary
