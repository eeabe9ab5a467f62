"""Taking a word's senses out of a model's arrays, and putting others in their place."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of
from wsd_spark.model.groups import LazyArrays
from wsd_spark.model.layout import ExampleArrays, FitArrays, SenseArrays, stored_examples
from wsd_spark.model.results import Example
from wsd_spark.senses.mixtures import Components

DESCRIPTIONS = (
    *(SenseArrays.vectors, SenseArrays.centroids, SenseArrays.context_words, SenseArrays.substitutes),
    *(FitArrays.directions, FitArrays.levels),
)
_OF_COMPONENTS = tuple(f"component_{field}" for field in Components._fields)
_COMPONENT_OFFSETS = "component_offsets"
_DELIMITED_BY = {
    **dict.fromkeys([SenseArrays.sense_offsets, _COMPONENT_OFFSETS], ""),
    **dict.fromkeys([SenseArrays.priors, SenseArrays.numbers, *DESCRIPTIONS], SenseArrays.sense_offsets),
    **dict.fromkeys(_OF_COMPONENTS, _COMPONENT_OFFSETS),
    ExampleArrays.offsets: SenseArrays.sense_offsets,
    ExampleArrays.text_offsets: ExampleArrays.offsets,
    ExampleArrays.spans: ExampleArrays.offsets,
    ExampleArrays.probabilities: ExampleArrays.offsets,
    ExampleArrays.text: ExampleArrays.text_offsets,
}
"""The offsets that lead to each array's rows. Those with none have a row for each word."""


class SenseRecord(NamedTuple):
    number: int
    prior: float
    components: Components
    descriptions: dict[str, Array]  # its row of each of the `DESCRIPTIONS` that the model has
    examples: list[Example]


def spliceable(arrays: Mapping[str, Array]) -> list[str]:
    """A model that ignores case has an empty array of capitals."""
    return [name for name in _DELIMITED_BY if name in arrays and (name != _OF_COMPONENTS[-1] or len(arrays[name]))]


def read_word(arrays: Mapping[str, Array], word: int) -> list[SenseRecord]:
    own = slice(*arrays[_COMPONENT_OFFSETS][word : word + 2])
    columns = [arrays[name][own] for name in _OF_COMPONENTS if name in arrays and len(arrays[name])]
    components = Components(*columns) if columns else Components.none(arrays["component_vectors"].shape[1])
    stored = SenseArrays(arrays)
    examples = ExampleArrays.within(arrays)
    return [
        SenseRecord(
            int(stored.numbers[sense]),
            float(stored.priors[sense]),
            components.only(components.senses == place),
            {name: arrays[name][sense] for name in DESCRIPTIONS if name in arrays},
            stored_examples(examples, sense) if examples else [],
        )
        for place, sense in enumerate(range(*stored.sense_offsets[word : word + 2]))
    ]


def packed(words: Sequence[Sequence[SenseRecord]], like: Mapping[str, Array]) -> dict[str, Array]:
    """The arrays of a model of just these words, with the names and types of another's."""
    senses = list(chain.from_iterable(words))
    components = [joined_components(word) for word in words]
    examples = [example for sense in senses for example in sense.examples]
    texts = [example.text.encode() for example in examples]
    arrays = {
        SenseArrays.sense_offsets: offsets_of(list(map(len, words))),
        SenseArrays.priors: [sense.prior for sense in senses],
        SenseArrays.numbers: [sense.number for sense in senses],
        **{name: [sense.descriptions[name] for sense in senses] for name in senses[0].descriptions},
        _COMPONENT_OFFSETS: offsets_of([len(word.senses) for word in components]),
        **dict(zip(_OF_COMPONENTS, map(np.concatenate, zip(*components, strict=True)), strict=True)),
        ExampleArrays.offsets: offsets_of([len(sense.examples) for sense in senses]),
        ExampleArrays.text_offsets: offsets_of(list(map(len, texts))),
        ExampleArrays.spans: np.reshape([(example.start, example.stop) for example in examples], (-1, 2)),
        ExampleArrays.probabilities: [example.probability for example in examples],
        ExampleArrays.text: np.frombuffer(b"".join(texts), np.uint8),
    }
    return {name: np.asarray(arrays[name], like[name].dtype) for name in spliceable(like)}


def joined_components(senses: Sequence[SenseRecord]) -> Components:
    """Those of one word's senses, each under its sense's place."""
    own = [sense.components for sense in senses]
    _, *columns = map(np.concatenate, zip(*own, strict=True))
    return Components(np.repeat(np.arange(len(own)), [len(components.biases) for components in own]), *columns)


def spliced(arrays: Mapping[str, Array], words: Array, patch: Mapping[str, Array]) -> Mapping[str, Array]:
    """With the words of `patch` in place of some ascending `words`. Each array is made when it is first used."""
    n_words = len(arrays[SenseArrays.sense_offsets]) - 1
    kept = np.column_stack([np.append(0, words + 1), np.append(words, n_words)])
    given = np.column_stack([np.arange(len(words)), np.arange(len(words)) + 1])

    @cache
    def read(name: str) -> Array:
        if name not in patch:
            return arrays[name]
        pieces = [np.zeros(0)] * (len(kept) + len(given))
        pieces[0::2], pieces[1::2] = _pieces(arrays, name, kept), _pieces(patch, name, given)
        return offsets_of(np.concatenate(pieces)) if name in _DELIMITED_BY.values() else np.concatenate(pieces)

    return LazyArrays(list(arrays), read)


def _pieces(arrays: Mapping[str, Array], name: str, ranges: Array) -> list[Array]:
    """The rows that belong to each of some ranges of words. Offsets become lengths."""
    rows = np.diff(arrays[name]) if name in _DELIMITED_BY.values() else arrays[name]
    return [rows[start:stop] for start, stop in _bounds(arrays, name, ranges).tolist()]


def _bounds(arrays: Mapping[str, Array], name: str, ranges: Array) -> Array:
    offsets = _DELIMITED_BY[name]
    return arrays[offsets][_bounds(arrays, offsets, ranges)] if offsets else ranges
