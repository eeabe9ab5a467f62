"""Making a tagger's model from a frozen encoder's states of labelled occurrences, and of glosses."""

from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import timedelta

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners, places_in_runs, unit
from wsd_spark.config.dictionary import TrainSettings
from wsd_spark.dictionary.named_catalogue import NamedCatalogue
from wsd_spark.encoding.pretrained import Pretrained, encoder_of
from wsd_spark.encoding.rule import StateRule, moments
from wsd_spark.encoding.scorer import TARGETS_AT_ONCE
from wsd_spark.encoding.sentences import Sentences, sentences_at
from wsd_spark.encoding.speed import measure_speed
from wsd_spark.model.groups import without
from wsd_spark.model.layout import with_rule
from wsd_spark.model.manifest import TrainingRecord
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.supervised.scorer import OutputArrays
from wsd_spark.supervised.untrained import Labels, Untrained, check_fallback, untrained
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, ids_of

_MOST_SYNONYMS = 6  # before a gloss


def train_on_states(
    labelled: Labels,
    pretrained: Pretrained,
    fallback: Model | None,
    settings: TrainSettings,
    report: Callable[[str], None],
) -> Contents:
    from wsd_spark.supervised.directions import Glosses, Lesson, learn_directions

    if fallback is not None:
        check_fallback(fallback)
    tokeniser = Tokeniser().for_language(settings.language)
    vocabulary = fallback.catalogue.vocabulary if fallback else _words_in(labelled, tokeniser)
    start = untrained(labelled, tokeniser, vocabulary, fallback, all_listed=True)
    catalogue = NamedCatalogue(start.contents)
    n_senses = np.diff(catalogue.offsets)
    telling = np.flatnonzero(n_senses[start.targets.headwords] > 1)
    telling = telling[np.argsort(start.targets.firsts[telling], kind="stable")]
    targets = start.targets.take(telling)
    states = _states(pretrained, sentences_at(start.batch, targets.firsts, targets.lasts), "labelled words", report)
    rule = StateRule(0, 1.0, misfit=np.zeros(states.shape[1], np.float32), **moments(states, np.ones(len(states))))

    n_components = n_senses * (n_senses > 1)
    senses = np.flatnonzero(n_components[catalogue.headword_of])
    definitions, gloss_of = _definitions(catalogue, _glosses(catalogue, fallback), senses)
    glosses = Glosses(_gloss_points(_states(pretrained, definitions, "glosses", report), rule), gloss_of)
    offsets = offsets_of(n_components)
    lesson = Lesson(rule.points(states), targets.headwords, _right_senses(start, catalogue, telling), offsets)
    vectors, biases = learn_directions(lesson, glosses, np.log(catalogue.priors[senses]), settings.seed)

    places = places_in_runs(offsets).astype(np.int32)
    mixtures = Mixtures(catalogue.offsets, catalogue.priors, offsets, places, biases, vectors.astype(np.float16))
    record = TrainingRecord(len(n_senses), len(catalogue), len(labelled), 0, [], {"seed": settings.seed})
    manifest = start.contents.manifest._replace(method="encoder", training=record)
    arrays = without(start.contents.arrays, *OutputArrays.names()) | mixtures._asdict()
    return pretrained.added_to(with_rule(Contents(manifest, arrays), rule))


def _words_in(labelled: Labels, tokeniser: Tokeniser) -> Vocabulary:
    texts = list(dict.fromkeys(occurrence.text for occurrence, _ in labelled))
    counts = dict(Counter(tokeniser.read(texts)[1]).most_common())
    return Vocabulary(list(counts), np.fromiter(counts.values(), np.int64))


def _states(pretrained: Pretrained, sentences: Sentences, what: str, report: Callable[[str], None]) -> Array:
    encoder = encoder_of(pretrained)
    if n_targets := len(sentences.owners):
        duration = timedelta(seconds=round(measure_speed(pretrained, sentences).seconds_for(sentences.n_characters)))
        report(f"Encoding {n_targets:,} {what} takes about {duration}, on {encoder.hardware}.")
    starts = range(0, max(n_targets, 1), TARGETS_AT_ONCE)
    return np.concatenate([encoder.states(sentences.take(slice(start, start + TARGETS_AT_ONCE))) for start in starts])


def _glosses(catalogue: NamedCatalogue, fallback: Model | None) -> list[str]:
    """Where the dictionary has none, the words of a sense's neighbours there stand in."""
    if fallback is None:
        return catalogue.glosses
    listed = NamedCatalogue(fallback.contents)
    return [
        gloss or (", ".join(listed.context_words(listed.ids[key])) if key in listed.ids else "")
        for key, gloss in zip(catalogue.keys, catalogue.glosses, strict=True)
    ]


def _definitions(catalogue: NamedCatalogue, glosses: list[str], senses: Array) -> tuple[Sentences, Array]:
    """Each gloss of some senses after the words that share it, as one target, and each sense's among them, or -1."""
    synonyms = defaultdict(list)
    for sense, gloss in enumerate(glosses):
        synonyms[gloss].append(catalogue.word(sense))
    own = [glosses[sense] for sense in senses.tolist()]
    numbers = ids_of(dict.fromkeys(filter(None, own)))
    texts = [f"{', '.join(synonyms[gloss][:_MOST_SYNONYMS])}: {gloss}" for gloss in numbers]
    lengths = np.fromiter(map(len, texts), np.int64)
    sentences = Sentences(texts, np.arange(len(texts)), np.zeros_like(lengths), lengths)
    return sentences, np.array([numbers.get(gloss, -1) for gloss in own])


def _gloss_points(states: Array, rule: StateRule) -> Array:
    """What all glosses have in common says nothing of any."""
    scaled = states / rule.deviations
    return unit(scaled - scaled.sum(axis=0) / max(len(scaled), 1))


def _right_senses(start: Untrained, catalogue: NamedCatalogue, examples: Array) -> Array:
    """For each example, which of its word's senses are right."""
    senses, offsets = catalogue.of_words(start.targets.headwords[examples])
    outputs = OutputArrays(start.contents.arrays).outputs[senses]
    rows = owners(offsets)
    right = np.zeros((len(examples), np.diff(offsets).max()), bool)
    right[rows, places_in_runs(offsets)] = start.senses.right_answers()[examples[rows], outputs] & (outputs >= 0)
    return right
