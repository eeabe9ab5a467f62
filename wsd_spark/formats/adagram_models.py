"""Between a model and a file of AdaGram.jl, with a JSON companion for what that format cannot hold."""

import hashlib
import io
import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array, offsets_of, owners, pad_rows, places_in_runs, shares, unit
from wsd_spark.corpus import files
from wsd_spark.errors import InputError
from wsd_spark.formats import adagram_file
from wsd_spark.formats.adagram_file import AdaGramFile
from wsd_spark.methods.adagram.method import AdaGramMethod
from wsd_spark.methods.adagram.rule import TreeRule
from wsd_spark.model.layout import N_NEIGHBOURS, InflectionArrays, SenseArrays, assemble, stored_rule
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents
from wsd_spark.outputs.destination import Destination, FileKind
from wsd_spark.senses.mixtures import Mixtures, mixtures_in
from wsd_spark.senses.neighbours import nearest_of_other_words
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, pack_words

_RULE = {"window": 5, "temperature": 1.0}
# So small that AdaGram.jl gives a word's empty slots, which have no vector, less than its threshold of prior.
_CONCENTRATION = 1e-4


class _Senses(NamedTuple):
    """How a file's saved prototypes make up senses."""

    members: Array  # each prototype's sense, counted within its word
    biases: Array
    priors: Array
    numbers: Array


def export_adagram(model: Model, out: Destination) -> list[str]:
    """Returns the files written."""
    if model.manifest.rule != TreeRule.name:
        raise InputError("Only an AdaGram model has the tree that this format needs. Use --format word2vec or parquet.")
    beside = out._replace(location=_companion(out.location))
    out.check_file(FileKind("an export in AdaGram.jl's format", _is_export))
    beside.check_file(FileKind("the companion of an export", _is_companion))
    file, senses = _as_file(model)
    content = io.BytesIO()
    adagram_file.write(file, content)
    companion: dict[str, Any] = {
        "tokeniser": model.tokeniser.to_json(),
        "rule": model.manifest.rule_settings,
        "senses": {name: values.tolist() for name, values in senses._asdict().items()},
    }
    if stored := InflectionArrays.within(model.contents.arrays):
        companion["inflections"] = [stored.vocabulary().words, stored.words.tolist(), stored.counts.tolist()]
    companion["sha256"] = _digest(content.getvalue(), companion)
    if storage.is_stream(out.uri):
        raise InputError("This format is two files, which a pipe cannot take. Give --out the name of a file.")
    with storage.open_write(out.uri, durable=True) as first, storage.open_write(beside.uri, durable=True) as second:
        first.write(content.getvalue())
        first.flush()  # neither replaces its forerunner unless there is room for both
        second.write(json.dumps(companion, separators=(",", ":")).encode() + b"\n")
    return [out.location, beside.location]


def _is_export(uri: str) -> bool:
    """By its second line: no model is trained with such a concentration."""
    return storage.read_start(uri, 100).split(b"\n")[1:2] == [f"{_CONCENTRATION} 0.0".encode()]


def _is_companion(uri: str) -> bool:
    return storage.read_start(uri, 100).startswith(b'{"tokeniser":')


def import_adagram(uri: str, note: Callable[[str], None], window: int | None = None, split: Any = None) -> Contents:
    """`window` and the tokeniser's `split` override the companion's, and the defaults."""
    content = b"".join(files.read_chunks(uri))
    try:
        file = adagram_file.parse(content)
    except ValueError as error:
        raise InputError(
            f"{uri} is not a whole AdaGram.jl model: {str(error)[:100]}.\nCopy it again, or save it with save_model."
        ) from None
    if known := _read_companion(_companion(uri), content, note):
        tokeniser = Tokeniser.from_json(known["tokeniser"])
        senses = _Senses(**{name: np.array(values) for name, values in known["senses"].items()})
    else:
        tokeniser = Tokeniser(fold_case=all(word == word.lower() for word in file.words))
        senses = _own_senses(file)
        file = file._replace(words=_respelt(file.words, tokeniser))
    tokeniser = replace(tokeniser, split=split or tokeniser.split)
    _note_unreachable(file.words, tokeniser, note)
    nodes, offsets, steps = adagram_file.tree_of(file)
    rule = TreeRule(nodes=pad_rows(nodes), path_offsets=offsets, path_steps=steps, **known.get("rule", _RULE))
    contents = _as_contents(file, senses, tokeniser, replace(rule, window=window or rule.window))
    if "inflections" not in known:
        return contents
    forms, words, counts = known["inflections"]
    return contents.adding(InflectionArrays.pack(forms=pack_words(forms), words=words, counts=counts))


def _as_file(model: Model) -> tuple[AdaGramFile, _Senses]:
    """A word's components become its prototypes. A word that has none gets its one sense's vector."""
    mixtures = mixtures_in(model.contents.arrays)
    rule = stored_rule(TreeRule, model.manifest, model.contents.arrays)
    sense_vectors = model.required_vectors()
    frequencies = model.catalogue.vocabulary.counts
    n_components = np.diff(mixtures.component_offsets)
    offsets = offsets_of(np.maximum(n_components, 1))
    words = owners(offsets)
    slots = places_in_runs(offsets)
    is_component = n_components[words] > 0
    vectors = sense_vectors.matrix[mixtures.sense_offsets[words]]
    vectors[is_component] = mixtures.component_vectors[:, : sense_vectors.size]
    members = np.zeros(len(words), np.int32)
    members[is_component] = mixtures.component_senses
    biases = np.zeros(len(words))
    biases[is_component] = mixtures.component_biases
    counts = np.zeros((len(frequencies), slots.max() + 1))
    counts[words, slots] = shares(np.exp(biases), words) * frequencies[words]
    tree = adagram_file.tree_tables(rule.nodes[:, : sense_vectors.size], rule.path_offsets, rule.path_steps)
    tables = {"counts": counts, "offsets": offsets, "slots": slots, "vectors": vectors, **tree}
    file = AdaGramFile(_CONCENTRATION, 0.0, list(model), frequencies, **tables)
    return file, _Senses(members, biases, mixtures.priors, model.catalogue.numbers)


def _own_senses(file: AdaGramFile) -> _Senses:
    """Each saved prototype is a sense, and keeps its number."""
    words = owners(file.offsets)
    priors = shares(np.maximum(file.priors()[words, file.slots], 1e-30), words)
    order = np.lexsort((-priors, words))
    return _Senses(np.argsort(order) - file.offsets[words], np.log(priors), priors[order], file.slots[order] + 1)


def _as_contents(file: AdaGramFile, senses: _Senses, tokeniser: Tokeniser, rule: TreeRule) -> Contents:
    words = owners(file.offsets)
    n_saved = np.diff(file.offsets)
    n_senses = np.maximum.reduceat(senses.members, file.offsets[:-1]) + 1
    offsets = offsets_of(n_senses)
    mixed = n_saved[words] > 1
    mixtures = Mixtures(
        offsets,
        senses.priors.astype(float),
        offsets_of(np.where(n_saved > 1, n_saved, 0)),
        senses.members[mixed].astype(np.int32),
        senses.biases[mixed].astype(np.float32),
        pad_rows(file.vectors[mixed]),
    )
    sense_ids = offsets[words] + senses.members
    weights = shares(np.exp(senses.biases), sense_ids).astype(np.float32)
    vectors = np.zeros((offsets[-1], file.vectors.shape[1]), np.float32)
    np.add.at(vectors, sense_ids, weights[:, None] * file.vectors)
    counts = senses.priors * file.frequencies[owners(offsets)]
    neighbours = nearest_of_other_words(slice(None), N_NEIGHBOURS, unit(vectors), owners(offsets), counts)
    more = SenseArrays.pack(numbers=senses.numbers, vectors=vectors, neighbours=neighbours)
    return assemble(AdaGramMethod.name, tokeniser, Vocabulary(file.words, file.frequencies), mixtures, rule, more)


def _respelt(words: list[str], tokeniser: Tokeniser) -> list[str]:
    """Words as queries will spell them, unless that spelling is taken."""
    taken = set(words)
    result = []
    for word in words:
        spelling = tokeniser.word(word)
        result.append(word if spelling in taken else spelling)
        taken.add(spelling)
    return result


def _note_unreachable(words: list[str], tokeniser: Tokeniser, note: Callable[[str], None]) -> None:
    tokens = {token for token, _, _ in tokeniser.tokens("\n".join(words))}
    if others := [word for word in words if word not in tokens]:
        remedy = " For tokenised text, import with --split whitespace." if tokeniser.split == "words" else ""
        note(f"Words that are not one token, and so are never tagged: {len(others):,}, as {others[0][:40]!r}.{remedy}")


def _companion(uri: str) -> str:
    return f"{uri}.wsd-spark.json"


def _digest(content: bytes, companion: dict[str, Any]) -> str:
    digest = hashlib.sha256(content)
    digest.update(
        json.dumps({key: value for key, value in companion.items() if key != "sha256"}, sort_keys=True).encode()
    )
    return digest.hexdigest()


def _read_companion(uri: str, content: bytes, note: Callable[[str], None]) -> dict[str, Any]:
    """Nothing, unless it is unchanged and was written with this very file."""
    if not storage.exists(uri):
        return {}
    try:
        companion = storage.read_json(uri)
        if companion["sha256"] == _digest(content, companion):
            return companion
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{uri} is damaged. Copy it again, or remove it to import each prototype as a sense."
        ) from None
    note(f"{uri} does not match the model file, and is ignored: each prototype becomes a sense.")
    return {}
