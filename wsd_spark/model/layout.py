"""The arrays that every kind of model has, or may have. docs/model-format.md describes them."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from wsd_spark.arrays import Array, places_in_runs
from wsd_spark.model.groups import ArrayGroup, Namespace, optional, required
from wsd_spark.model.manifest import Kind, Manifest
from wsd_spark.model.results import Example
from wsd_spark.model.stored import Contents
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.senses.rules import Rule
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import PackedVocabulary, Vocabulary, pack_words, unpack_words

R = TypeVar("R", bound=Rule)

N_NEIGHBOURS = 8
N_CONTEXT_WORDS = 8
N_SUBSTITUTES = 8
UNEDITED = Namespace("unedited_")  # what edits have replaced. See `edits.applying`
_RULE = Namespace("rule_")


class WordArrays(ArrayGroup):
    """The words that serve as context."""

    words = required(np.uint8)
    counts = required(np.int64)

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> dict[str, Array]:
        return cls.pack(words=pack_words(vocabulary.words), counts=vocabulary.counts)

    def vocabulary(self) -> Vocabulary:
        return PackedVocabulary(self.words, self.counts)


class InflectionArrays(ArrayGroup):
    """Forms that stand for words of the vocabulary, the most frequent first."""

    prefix = "inflection_"
    forms = required(np.uint8)
    words = required(np.int32)
    counts = required(np.int64)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(unpack_words(self.forms), self.counts)


class SenseArrays(ArrayGroup):
    """All but the offsets have a row for each sense."""

    sense_offsets = required(np.int64)
    priors = required(np.float64)
    numbers = required(np.int32)  # of senses whose keys are `word#number`
    vectors = optional(np.float32)
    centroids = optional(np.float32)
    neighbours = optional(np.int32)  # sense ids, padded with -1
    context_words = optional(np.int32)  # word ids, padded with -1
    substitutes = optional(np.int32)  # likewise


class FitArrays(ArrayGroup):
    """See `senses.fit`."""

    prefix = "fit_"
    features = required(np.float32)  # by word
    directions = required(np.float32)  # by sense
    levels = required(np.float32)


class EditArrays(ArrayGroup):
    prefix = "edit_"
    record = required(np.uint8)  # JSON: see `edits.record`
    sense_names = required(np.uint8)  # a line for each of the senses in `named`
    named = required(np.int32)


class ExampleArrays(ArrayGroup):
    prefix = "example_"
    offsets = required(np.int64)  # where each sense's examples start
    text = required(np.uint8)
    text_offsets = required(np.int64)
    spans = required(np.int16)  # the word's start and stop in its sentence, in characters
    probabilities = required(np.float32)


def stored_examples(stored: ExampleArrays, sense: int, most: int | None = None) -> list[Example]:
    examples = []
    for row in range(*stored.offsets[sense : sense + 2])[:most]:
        content = stored.text[slice(*stored.text_offsets[row : row + 2].tolist())]
        start, stop = stored.spans[row].tolist()
        examples.append(Example(str(content.data, "utf-8", "replace"), start, stop, float(stored.probabilities[row])))
    return examples


def assemble(
    method: str,
    tokeniser: Tokeniser,
    vocabulary: Vocabulary,
    mixtures: Mixtures,
    rule: Rule,
    more: Mapping[str, Array],
) -> Contents:
    """A model of mixtures and their rule. Unless `more` has their numbers, senses are numbered in order."""
    in_order = SenseArrays.pack(numbers=places_in_runs(mixtures.sense_offsets) + 1)
    arrays = {**WordArrays.of(vocabulary), **mixtures._asdict(), **in_order, **more}
    return with_rule(Contents(Manifest(Kind.induced, method, tokeniser), arrays), rule)


def with_rule(contents: Contents, rule: Rule) -> Contents:
    values = {field.name: getattr(rule, field.name) for field in fields(rule)}
    tables = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    settings = {name: value for name, value in values.items() if name not in tables}
    return contents.noting(rule=rule.name, rule_settings=settings).adding(_RULE.pack(tables))


def stored_rule(kind: type[R], manifest: Manifest, arrays: Mapping[str, Array]) -> R:
    values: dict[str, Any] = {**(manifest.rule_settings or {}), **_RULE.unpack(arrays)}
    return kind(**values)
