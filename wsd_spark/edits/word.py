"""One word's senses as its edits leave them."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.edits.from_examples import Teacher
from wsd_spark.edits.record import WordEdits
from wsd_spark.edits.splice import SenseRecord, joined_components
from wsd_spark.model.layout import FitArrays, SenseArrays
from wsd_spark.model.results import Example

_LEAST_PRIOR = 0.01  # of a sense from examples, which the corpus may lack altogether


def edited_senses(induced: list[SenseRecord], edits: WordEdits, teacher: Teacher) -> list[SenseRecord]:
    """In falling order of prior. Edits of senses that the word lacks do nothing."""
    if edits.examples:
        induced = list(map(teacher.with_component, induced))
    taught = []
    for number, sentences in edits.examples.items():
        if examples := list(filter(None, map(teacher.locate, sentences))):
            taught.append(teacher.sense(edits.head_of(number), examples, induced))
    induced = [sense._replace(number=edits.head_of(sense.number)) for sense in induced]
    dropped = {*edits.drop} if {sense.number for sense in induced + taught} - {*edits.drop} else set()
    kept = [sense for sense in induced if sense.number not in dropped]
    taught = [sense for sense in taught if sense.number not in dropped]
    senses = kept + _sure_of_examples(taught, kept, induced, teacher)
    if taught or len(kept) < len(induced):
        senses = _recounted(senses, len(kept), [sense for sense in induced if sense.number in dropped], teacher)
    numbers = dict.fromkeys(sense.number for sense in senses)
    merged = [_merged([sense for sense in senses if sense.number == number]) for number in numbers]
    return sorted(merged, key=lambda sense: -sense.prior)


def _sure_of_examples(
    taught: list[SenseRecord], kept: list[SenseRecord], induced: list[SenseRecord], teacher: Teacher
) -> list[SenseRecord]:
    """An example that would still get another sense becomes a component of its own."""
    numbers = np.array([sense.number for sense in kept + taught])
    surer = []
    for sense in taught:
        chances = teacher.posteriors(kept + taught, sense.examples) @ (numbers == sense.number)
        doubted = [example for example, chance in zip(sense.examples, chances, strict=True) if chance <= 0.5]
        more = [sense._replace(components=teacher.components([example], induced)) for example in doubted]
        surer.append(sense._replace(components=joined_components([sense, *more])))
    return surer


def _recounted(
    senses: list[SenseRecord], n_kept: int, dropped: list[SenseRecord], teacher: Teacher
) -> list[SenseRecord]:
    """The stored examples show where occurrences go: those of dropped senses, and those that taught senses take."""
    priors = np.array([sense.prior for sense in senses])
    priors[n_kept:] = _LEAST_PRIOR
    senses = [sense._replace(prior=prior) for sense, prior in zip(senses, priors / priors.sum(), strict=True)]
    numbers = np.array([sense.number for sense in senses])
    for sense in dropped:
        flow = teacher.posteriors(senses, sense.examples).mean(axis=0) if sense.examples else priors / priors.sum()
        priors += sense.prior * flow
    for place, sense in enumerate(senses[:n_kept]):
        if sense.examples and n_kept < len(senses):
            taken = teacher.posteriors(senses, sense.examples)[:, n_kept:]
            moved = min(sense.prior, priors[place]) * taken.mean(axis=0)
            priors[n_kept:] += moved
            priors[place] -= moved.sum()
            stays = taken @ (numbers[n_kept:] != sense.number) <= 0.5
            senses[place] = sense._replace(examples=[one for one, ok in zip(sense.examples, stays, strict=True) if ok])
    priors = np.maximum(priors, 1e-6)
    return [sense._replace(prior=prior) for sense, prior in zip(senses, priors / priors.sum(), strict=True)]


def _merged(members: Sequence[SenseRecord]) -> SenseRecord:
    """The first gives it its words."""
    first = members[0]
    if len(members) == 1:
        return first
    prior = sum(member.prior for member in members)
    weights = np.array([member.prior / prior for member in members])
    rows = {name: np.array([member.descriptions[name] for member in members]) for name in first.descriptions}
    descriptions = first.descriptions | {SenseArrays.vectors: weights @ rows[SenseArrays.vectors]}
    if SenseArrays.centroids in rows:
        descriptions[SenseArrays.centroids] = unit(weights @ rows[SenseArrays.centroids])
    if FitArrays.directions in rows:
        descriptions |= _pooled_fit(weights, rows[FitArrays.directions], rows[FitArrays.levels])
    return SenseRecord(first.number, prior, joined_components(members), descriptions, _in_turn(members))


def _pooled_fit(weights: Array, directions: Array, levels: Array) -> dict[str, Array]:
    direction = unit(weights @ directions)
    means = levels[:, 0] * (directions @ direction)
    mean = weights @ means
    spread = np.sqrt(weights @ (levels[:, 1] ** 2 + (means - mean) ** 2))
    return {FitArrays.directions: direction, FitArrays.levels: np.array([mean, spread])}


def _in_turn(members: Sequence[SenseRecord]) -> list[Example]:
    return list(filter(None, chain.from_iterable(zip_longest(*(member.examples for member in members)))))
