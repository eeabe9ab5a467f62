"""The arrays and manifest entries that a model consists of. docs/model-format.md describes them."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, owners
from wsd_spark.model.stored import Contents
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.senses.rules import RULES, Rule
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, pack_words

N_NEIGHBOURS = 8
N_CONTEXT_WORDS = 8


def assemble(
    method: str,
    tokeniser: Tokeniser,
    vocabulary: Vocabulary,
    mixtures: Mixtures,
    vectors: Array,
    rule: Rule,
    more: Mapping[str, Array] | None = None,
) -> Contents:
    """A model's contents. `more` holds optional arrays; without `numbers`, senses are numbered in order."""
    values = {field.name: getattr(rule, field.name) for field in fields(rule)}
    tables = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    offsets = mixtures.sense_offsets
    arrays = {
        "words": pack_words(vocabulary.words),
        "counts": vocabulary.counts.astype(np.int64),
        **mixtures._asdict(),
        "vectors": np.ascontiguousarray(vectors, np.float32),
        "numbers": (np.arange(offsets[-1]) - offsets[owners(offsets)] + 1).astype(np.int32),
        **{f"rule_{name}": table for name, table in tables.items()},
        **(more or {}),
    }
    manifest = {
        "kind": "induced",
        "method": method,
        "tokeniser": asdict(tokeniser),
        "rule": next(name for name, kind in RULES.items() if type(rule) is kind),
        "rule_settings": {name: value for name, value in values.items() if name not in tables},
    }
    return Contents(manifest, arrays)


def rule_of(contents: Contents, read: Callable[[str], Array]) -> Rule:
    names = [name for name in contents.arrays if name.startswith("rule_")]
    tables: dict[str, Any] = {name.removeprefix("rule_"): read(name) for name in names}
    return RULES[contents.manifest["rule"]](**contents.manifest["rule_settings"], **tables)
