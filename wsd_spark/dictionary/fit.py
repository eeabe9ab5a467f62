"""Making a model of a dictionary's senses from a model's word vectors."""

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wsd_spark.arrays import Array, owners, places_in_runs, unit
from wsd_spark.config.dictionary import LexiconSettings
from wsd_spark.config.settings import IceSettings
from wsd_spark.dictionary.forms import Form, FormArrays, settle_forms, with_symbols
from wsd_spark.dictionary.inventory import Inventory, are_too_common, inventory_of, readings
from wsd_spark.dictionary.lexicon import Lexicon
from wsd_spark.dictionary.named_catalogue import NameArrays, SenseKeyArrays
from wsd_spark.dictionary.neighbourhoods import Neighbourhoods, bags_of, neighbourhoods, strongest
from wsd_spark.dictionary.objective import FittedSenses, problem_of, solve, word_shares
from wsd_spark.dictionary.scorer import LexiconFitArrays
from wsd_spark.dictionary.word_vectors import EMPTY_WORD, WordVectors, word_vectors_of
from wsd_spark.errors import InputError
from wsd_spark.kernels.lexicon import Problem
from wsd_spark.methods.ice.rules import CentroidRule
from wsd_spark.methods.ice.space import make_space
from wsd_spark.model.finder import part_bits
from wsd_spark.model.layout import N_CONTEXT_WORDS, SenseArrays, assemble
from wsd_spark.model.manifest import FitRecord, Kind
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary

_DEGREE_POWER = 0.75
"""Common senses have more relations. The guess at a sense's weight grows by this power of their number."""


class Groundwork(NamedTuple):
    """A lexicon laid over a vocabulary."""

    vectors: WordVectors
    lexicon: Lexicon
    settings: LexiconSettings
    inventory: Inventory
    lemma_words: csr_array  # for each headword, its tokens that have a vector
    near: Neighbourhoods
    problem: Problem

    @property
    def n_without_vector(self) -> int:
        return int((np.diff(self.lemma_words.indptr) == 0).sum())

    @property
    def is_isolated(self) -> Array:
        """Whether each sense lacks neighbours."""
        return np.diff(self.near.words.indptr) == 0


def prepare(vectors: WordVectors, lexicon: Lexicon, settings: LexiconSettings) -> Groundwork:
    lemmas = [entry.lemma for entry in lexicon.entries]
    vectors = _spelt_by(with_symbols(vectors.tokeniser, lemmas), vectors)
    tokeniser, vocabulary = vectors.tokeniser, vectors.vocabulary
    inventory = inventory_of(lexicon.entries, tokeniser.headwords(lemmas))
    lemma_words = _lemma_words(inventory.headwords, tokeniser, vocabulary)
    if not lemma_words.nnz:
        theirs = ", ".join(entry.lemma for entry in lexicon.entries[:3])
        raise InputError(
            f"{lexicon.uri} has no word in common with the model: it has words such as {theirs}.\n"
            "Use a model of the lexicon's language."
        )
    own_words = vocabulary.find_all(inventory.headwords)[owners(inventory.offsets)]
    near = neighbourhoods(lexicon, [sense.concept for sense in inventory.senses], own_words, tokeniser, vocabulary)
    directions = vectors.directions(vectors.targets)
    guesses = (1 + near.degrees) ** _DEGREE_POWER
    problem = problem_of(unit(lemma_words @ directions), inventory.offsets, guesses, near.words, directions, settings)
    return Groundwork(vectors, lexicon, settings, inventory, lemma_words, near, problem)


def _spelt_by(tokeniser: Tokeniser, vectors: WordVectors) -> WordVectors:
    """A term of the model's, such as *sand-bank*, is spelt as the lexicon's phrase is, unless that is a term too."""
    words = list(vectors.vocabulary.words)
    terms = vectors.tokeniser.terms
    for phrase, term in dict(zip(tokeniser.headwords(terms), terms, strict=True)).items():
        if " " in phrase and vectors.vocabulary.find(phrase) < 0 <= (word := vectors.vocabulary.find(term)):
            words[word] = phrase
    return vectors._replace(tokeniser=tokeniser, vocabulary=Vocabulary(words, vectors.vocabulary.counts))


def _lemma_words(headwords: list[str], tokeniser: Tokeniser, vocabulary: Vocabulary) -> csr_array:
    """A phrase that has a vector of its own does without those of its words."""
    own = vocabulary.find_all(headwords)
    is_whole = (own >= 0) & np.array([" " in headword for headword in headwords], bool)
    others = ["" if whole else headword for headword, whole in zip(headwords, is_whole, strict=True)]
    bags = bags_of(others, tokeniser, vocabulary)
    rows = np.flatnonzero(is_whole)
    return bags + csr_array((np.ones(len(rows), bags.dtype), (rows, own[rows])), bags.shape)


def fit_model(source: Model, lexicon: Lexicon, settings: LexiconSettings, report: Callable[[str], None]) -> Contents:
    if settings.prior == "frequencies" and not any(entry.frequency for entry in lexicon.entries):
        raise InputError(f"{lexicon.uri} has no sense frequencies. Set lexicon.prior to order or fitted.")
    groundwork = prepare(word_vectors_of(source), lexicon, settings)
    solution = solve(groundwork.problem, settings)
    for message in _notes(groundwork, solution):
        report(message)
    inventory = groundwork.inventory
    prior = settings.prior
    if prior == "auto":
        prior = "frequencies" if inventory.frequencies.any() else "fitted"
    contents = _assemble(groundwork, solution, _priors(inventory, solution, prior))
    record = FitRecord(
        lexicon=lexicon.uri,
        source=source.manifest.unedited_version,
        words=len(inventory.headwords),
        senses=len(inventory.senses),
        words_with_no_vector=groundwork.n_without_vector,
        dangling_edges=len(groundwork.near.dangling),
        unsettled_words=solution.n_unsettled,
        loss=float(solution.losses[-1]),
        prior=prior,
        settings=settings.model_dump(),
    )
    return contents.noting(kind=Kind.lexicon, fit=record)


def _notes(groundwork: Groundwork, solution: FittedSenses) -> list[str]:
    uri = groundwork.lexicon.uri
    notes = list(groundwork.lexicon.notes)
    dangling = groundwork.near.dangling
    unspelt = groundwork.inventory.unspelt
    if dangling:
        notes.append(
            f"{uri}: left out edges to senses that it lacks ({len(dangling):,}), such as {' -> '.join(dangling[0])}."
        )
    if unspelt:
        notes.append(
            f"{uri}: left out senses whose word has no letter or digit ({len(unspelt):,}), such as {unspelt[0]}."
        )
    if n := groundwork.n_without_vector:
        notes.append(f"Words with no vector, whose senses are placed by their neighbours alone: {n:,}.")
    if n := groundwork.is_isolated.sum():
        notes.append(f"Senses with no gloss or relation that holds a known word, which no context can favour: {n:,}.")
    if solution.n_unsettled:
        notes.append(f"Words that had not converged: {solution.n_unsettled:,}. Raise lexicon.steps or lexicon.pull.")
    return notes


def _priors(inventory: Inventory, solution: FittedSenses, kind: str) -> Array:
    """By order, senses follow Zipf's law. That also smooths the frequencies."""
    by_order = 1 / inventory.ranks
    masses = {"fitted": solution.weights, "order": by_order, "frequencies": inventory.frequencies + by_order}
    return word_shares(masses[kind], inventory.offsets)


def _forms(groundwork: Groundwork) -> list[Form]:
    vectors, lexicon, settings, inventory, *_ = groundwork
    spelt = vectors.tokeniser.headwords([form for form, _, _ in lexicon.forms])
    lemmas = vectors.tokeniser.headwords([lemma for _, lemma, _ in lexicon.forms])
    listed = list(zip(spelt, lemmas, [pos for _, _, pos in lexicon.forms], strict=True))
    found = readings(inventory, listed, settings.language or lexicon.language or "en", vectors.vocabulary)
    forms = settle_forms((form, word, part_bits(pos), weight) for form, word, pos, weight in found)
    return list(compress(forms, ~are_too_common(forms, inventory, vectors.vocabulary)))


def _assemble(groundwork: Groundwork, solution: FittedSenses, priors: Array) -> Contents:
    """Each word's senses are put in falling order of prior."""
    vectors, lexicon, settings, inventory, *_ = groundwork
    forms = _forms(groundwork)
    order = np.lexsort([-priors, owners(inventory.offsets)])
    senses = [inventory.senses[sense] for sense in order]
    keys = [sense.key for sense in senses]
    shown = lexicon.translated_glosses | {concept: gloss for concept, gloss in lexicon.glosses.items() if gloss}
    glosses = [" ".join(shown.get(sense.concept, "").split()) for sense in senses]
    parts = [part_bits(sense.pos) for sense in senses]
    unglossed = order[[not gloss for gloss in glosses]]
    found = vectors.vocabulary.find_all(inventory.headwords)
    arrays = {
        **NameArrays.of(_headwords(inventory, forms, vectors.vocabulary), keys, glosses, parts),
        **FormArrays.of(forms),
        **SenseKeyArrays.of(lexicon.sense_keys),
        **LexiconFitArrays.pack(
            anchors=np.where(found >= 0, found, len(vectors.vocabulary)), weights=solution.weights[order]
        ),
        **SenseArrays.pack(
            vectors=solution.vectors[order, : vectors.targets.shape[1]],
            context_words=strongest(groundwork.near.words, unglossed, N_CONTEXT_WORDS)[order],
        ),
    }
    mixtures = _one_component_each(inventory.offsets, priors[order], _directions(groundwork, solution)[order])
    vocabulary, rule = _rule(vectors, settings)
    return assemble(Kind.lexicon, vectors.tokeniser, vocabulary, mixtures, rule, arrays)


def _directions(groundwork: Groundwork, solution: FittedSenses) -> Array:
    """A context is scored against the direction in which a sense has moved from its anchor."""
    of_words = groundwork.problem.words.values[owners(groundwork.inventory.offsets)]
    shifts = solution.vectors - np.float32(groundwork.settings.anchoring) * of_words
    shifts[groundwork.is_isolated] = 0
    return unit(shifts)


def _one_component_each(offsets: Array, priors: Array, directions: Array) -> Mixtures:
    places = places_in_runs(offsets).astype(np.int32)
    return Mixtures(offsets, priors, offsets, places, np.log(priors).astype(np.float32), directions)


def _headwords(inventory: Inventory, forms: list[Form], vocabulary: Vocabulary) -> Vocabulary:
    """A headword's count is that of all its forms."""
    counts = vocabulary.counts_of([form.spelling for form in forms])
    headwords = np.array([form.headword for form in forms], np.int64)
    return Vocabulary(inventory.headwords, np.bincount(headwords, counts, len(inventory.headwords)))


def _rule(vectors: WordVectors, settings: LexiconSettings) -> tuple[Vocabulary, CentroidRule]:
    space = make_space(vectors.targets, vectors.contexts, vectors.vocabulary.counts, IceSettings())
    vocabulary = Vocabulary([*vectors.vocabulary.words, EMPTY_WORD], np.append(vectors.vocabulary.counts, 0))
    targets, contexts, features = (np.pad(table, [(0, 1), (0, 0)]) for table in space)
    return vocabulary, CentroidRule(settings.window, settings.temperature, targets, contexts, features)
