"""Making a model of a dictionary's senses from a model's word vectors."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wsd_spark.arrays import Array, owners, unit
from wsd_spark.config.dictionary import LexiconSettings
from wsd_spark.config.settings import IceSettings
from wsd_spark.errors import InputError
from wsd_spark.induction.space import make_space
from wsd_spark.kernels.lexicon import Problem
from wsd_spark.lexicon.inventory import Inventory, function_words, inventory_of, readings
from wsd_spark.lexicon.neighbourhoods import Neighbourhoods, bags_of, neighbourhoods, strongest
from wsd_spark.lexicon.network import Lexicon
from wsd_spark.lexicon.objective import Solution, problem_of, shares, solve
from wsd_spark.model.forms import form_arrays, part_bits, spellings
from wsd_spark.model.layout import N_CONTEXT_WORDS, assemble
from wsd_spark.model.model import Model
from wsd_spark.model.named_catalogue import name_arrays
from wsd_spark.model.stored import Contents
from wsd_spark.model.word_vectors import WordVectors, word_vectors_of
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.senses.rules import CentroidRule
from wsd_spark.text.vocabulary import Vocabulary, pack_words, unpack_words

_DEGREE_POWER = 0.75
"""Common senses have more relations. The guess at a sense's weight grows by this power of their number."""


class Task(NamedTuple):
    """A lexicon laid over a vocabulary."""

    inventory: Inventory
    lemma_words: csr_array
    """For each headword, its tokens that have a vector."""
    near: Neighbourhoods
    problem: Problem


def prepare(vectors: WordVectors, lexicon: Lexicon, settings: LexiconSettings) -> Task:
    tokeniser, vocabulary = vectors.tokeniser, vectors.vocabulary
    inventory = inventory_of(lexicon.entries, spellings(tokeniser, [entry.lemma for entry in lexicon.entries]))
    lemma_words = bags_of(inventory.headwords, tokeniser, vocabulary)
    if not lemma_words.nnz:
        theirs = ", ".join(entry.lemma for entry in lexicon.entries[:3])
        raise InputError(
            f"{lexicon.uri} has no word in common with the model: it has words such as {theirs}.\n"
            "Use a model of the lexicon's language."
        )
    own_words = vocabulary.find_all(inventory.headwords)[owners(inventory.offsets)]
    near = neighbourhoods(lexicon, [sense.concept for sense in inventory.senses], own_words, tokeniser, vocabulary)
    directions, guesses = vectors.directions(vectors.targets), (1 + near.degrees) ** _DEGREE_POWER
    problem = problem_of(unit(lemma_words @ directions), inventory.offsets, guesses, near.words, directions, settings)
    return Task(inventory, lemma_words, near, problem)


def fit_model(source: Model, lexicon: Lexicon, settings: LexiconSettings, report: Callable[[str], None]) -> Contents:
    if settings.prior == "frequencies" and not any(entry.frequency for entry in lexicon.entries):
        raise InputError(f"{lexicon.uri} has no sense frequencies. Set lexicon.prior to order or fitted.")
    vectors = word_vectors_of(source)
    task = prepare(vectors, lexicon, settings)
    solution = solve(task.problem, settings)
    for message in _notes(task, solution, lexicon.uri):
        report(message)
    has_counts = task.inventory.frequencies.any()
    prior = settings.prior if settings.prior != "auto" else "frequencies" if has_counts else "fitted"
    forms = _forms(task.inventory, lexicon, vectors, settings.language or lexicon.language or "en")
    contents = _assemble(task, solution, _priors(task.inventory, solution, prior), vectors, lexicon, forms, settings)
    facts = {
        "lexicon": lexicon.uri,
        "source": source.contents.manifest.get("version"),
        "words": len(task.inventory.headwords),
        "senses": len(task.inventory.senses),
        "words_with_no_vector": int((np.diff(task.lemma_words.indptr) == 0).sum()),
        "dangling_edges": len(task.near.dangling),
        "unsettled_words": solution.n_unsettled,
        "loss": float(solution.losses[-1]),
        "prior": prior,
        "settings": settings.model_dump(),
    }
    return contents._replace(manifest=contents.manifest | {"kind": "lexicon", "fit": facts})


def _notes(task: Task, solution: Solution, uri: str) -> list[str]:
    notes, dangling, unspelt = [], task.near.dangling, task.inventory.unspelt
    if dangling:
        notes.append(
            f"{uri}: left out edges to senses that it lacks ({len(dangling):,}), such as {' -> '.join(dangling[0])}."
        )
    if unspelt:
        notes.append(
            f"{uri}: left out senses whose word has no letter or digit ({len(unspelt):,}), such as {unspelt[0]}."
        )
    if n := (np.diff(task.lemma_words.indptr) == 0).sum():
        notes.append(f"Words with no vector, whose senses are placed by their neighbours alone: {n:,}.")
    if n := (np.diff(task.near.words.indptr) == 0).sum():
        notes.append(f"Senses with no gloss or relation that holds a known word, which no context can favour: {n:,}.")
    if solution.n_unsettled:
        notes.append(f"Words that had not converged: {solution.n_unsettled:,}. Raise lexicon.steps or lexicon.pull.")
    return notes


def _priors(inventory: Inventory, solution: Solution, kind: str) -> Array:
    """By order, senses follow Zipf's law. That also smooths the frequencies."""
    by_order = 1 / inventory.ranks
    masses = {"fitted": solution.weights, "order": by_order, "frequencies": inventory.frequencies + by_order}
    return shares(masses[kind], inventory.offsets)


def _forms(inventory: Inventory, lexicon: Lexicon, vectors: WordVectors, language: str) -> dict[str, Array]:
    forms, lemmas = (spellings(vectors.tokeniser, [listed[side] or "" for listed in lexicon.forms]) for side in (0, 1))
    listed = list(zip(forms, lemmas, [pos for _, _, pos in lexicon.forms], strict=True))
    found = readings(inventory, listed, language, vectors.vocabulary)
    arrays = form_arrays((form, word, part_bits(pos), weight) for form, word, pos, weight in found)
    spelt, words = unpack_words(arrays["forms"]), arrays["form_words"]
    kept = np.flatnonzero(
        ~function_words(inventory, vectors.vocabulary.find_all(spelt), words, vectors.vocabulary.counts)
    )
    return {
        "forms": pack_words([spelt[form] for form in kept]),
        "form_words": words[kept],
        "form_parts": arrays["form_parts"][kept],
    }


def _assemble(
    task: Task,
    solution: Solution,
    priors: Array,
    vectors: WordVectors,
    lexicon: Lexicon,
    forms: dict[str, Array],
    settings: LexiconSettings,
) -> Contents:
    """A context is scored against the direction in which a sense has moved from its anchor."""
    inventory, size = task.inventory, vectors.targets.shape[1]
    offsets, words = inventory.offsets, owners(inventory.offsets)
    shifts = solution.vectors - np.float32(settings.anchoring) * task.problem.words.values[words]
    shifts[np.diff(task.near.words.indptr) == 0] = 0
    order = np.lexsort([-priors, words])
    senses, priors = [inventory.senses[sense] for sense in order], priors[order]
    places = (np.arange(len(order)) - offsets[words]).astype(np.int32)
    mixtures = Mixtures(offsets, priors, offsets, places, np.log(priors).astype(np.float32), unit(shifts)[order])
    vocabulary, rule = _rule(vectors, settings)
    counts = np.append(vectors.vocabulary.counts, 0)[vectors.vocabulary.find_all(unpack_words(forms["forms"]))]
    headwords = Vocabulary(inventory.headwords, np.bincount(forms["form_words"], counts, len(inventory.headwords)))
    glosses = [" ".join(lexicon.glosses.get(sense.concept, "").split()) for sense in senses]
    more = name_arrays(vocabulary, headwords, [sense.key for sense in senses], glosses) | forms
    more["parts"] = np.array([part_bits(sense.pos) for sense in senses], np.uint8)
    unglossed = order[[not gloss for gloss in glosses]]
    more["context_words"] = strongest(task.near.words, unglossed, N_CONTEXT_WORDS)[order]
    more["weights"] = solution.weights[order].astype(np.float32)
    more["anchors"] = vectors.vocabulary.find_all(inventory.headwords) % np.int32(len(vocabulary))
    return assemble("lexicon", vectors.tokeniser, vocabulary, mixtures, solution.vectors[order, :size], rule, more)


def _rule(vectors: WordVectors, settings: LexiconSettings) -> tuple[Vocabulary, CentroidRule]:
    """With one more word, of zero vectors, to stand in the window for a headword that has none."""
    space = make_space(vectors.targets, vectors.contexts, vectors.vocabulary.counts, IceSettings())
    vocabulary = Vocabulary([*vectors.vocabulary.words, ""], np.append(vectors.vocabulary.counts, 0))
    targets, contexts, features = (np.pad(table, [(0, 1), (0, 0)]) for table in space)
    return vocabulary, CentroidRule(settings.window, settings.temperature, targets, contexts, features)
