"""Making a tagger's model from labelled occurrences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple, TypeAlias

import numpy as np

from wsd_spark.arrays import Array, offsets_of
from wsd_spark.config.dictionary import TrainSettings
from wsd_spark.errors import InputError
from wsd_spark.lexicon.inflection import phrase_inflections
from wsd_spark.model.fitted import FittedModel
from wsd_spark.model.forms import form_arrays, part_bits, spellings
from wsd_spark.model.model import Model
from wsd_spark.model.named_catalogue import NamedCatalogue, name_arrays, shared_key
from wsd_spark.model.results import Occurrence
from wsd_spark.model.stored import Contents
from wsd_spark.model.supervised import SupervisedModel
from wsd_spark.model.word_vectors import WordVectors
from wsd_spark.text.vocabulary import Vocabulary

Labelled: TypeAlias = Sequence[tuple[Occurrence, list[str]]]
"""Occurrences, each with its right answers."""

_SMOOTHING = 0.5
_FALLBACK_LABELS = 3.0
"""How many labels the fallback's priors are worth."""
_FORM_CHARACTERS = 100


class _Sense(NamedTuple):
    key: str
    prior: float
    part: int
    gloss: str
    output: int
    """Its place among the network's outputs for its word, or -1."""
    source: int
    """The fallback's id for it, or -1."""


def train_model(
    labelled: Labelled,
    vectors: WordVectors,
    fallback: Model | None,
    settings: TrainSettings,
    report: Callable[[str], None],
) -> Contents:
    from wsd_spark.tagger.training import Examples, Start, train

    lexicon = _checked(fallback, vectors)
    lemmas = spellings(vectors.tokeniser, [occurrence.word for occurrence, _ in labelled])
    labels = _Labels(lemmas, labelled, lexicon.catalogue if lexicon else None)
    arrays = labels.arrays(vectors.vocabulary) | form_arrays(_readings(labels, lemmas, labelled, vectors, lexicon))
    manifest = {"kind": "tagger", "method": settings.tagger.cell, "tokeniser": asdict(vectors.tokeniser)}
    untrained = SupervisedModel(Contents(manifest, arrays))
    _, *located = untrained.locate([occurrence for occurrence, _ in labelled])
    examples = Examples(*untrained.inputs(*located), labels.right_answers(lemmas, labelled))  # type: ignore[arg-type]
    directions = vectors.directions(vectors.targets + (0 if vectors.contexts is None else vectors.contexts))
    start = Start(directions, vectors.vocabulary.counts, arrays["output_offsets"], labels.pseudo_counts())
    trained = train(examples, start, settings, report)
    arrays |= {f"network_{name}": array for name, array in trained.arrays.items()}
    facts = {"words": len(labels.counts), "senses": len(start.pseudo_counts), "labels": len(labelled)}
    manifest["training"] = facts | {"epochs": trained.epochs, "curve": trained.curve, "settings": settings.model_dump()}
    if lexicon:
        unused = ("vectors", "neighbours", "context_words", "glosses", "keys", "weights")
        arrays |= {f"fallback_{name}": array for name, array in lexicon.contents.arrays.items() if name not in unused}
        manifest["fallback"] = {
            name: value for name, value in lexicon.contents.manifest.items() if name not in ("arrays", "blocks")
        }
    return Contents(manifest, arrays)


def _checked(fallback: Model | None, vectors: WordVectors) -> FittedModel | None:
    if fallback is None:
        return None
    if not isinstance(fallback, FittedModel):
        raise InputError(f"{fallback.contents.uri} is not a fitted lexicon. Give --fallback a model from fit-lexicon.")
    if fallback.tokeniser != vectors.tokeniser:
        raise InputError("The fallback and the vectors split text differently. Fit the lexicon to the same vectors.")
    fallback.contents.verify()
    return fallback


class _Labels:
    """The labelled senses, joined with those of the fallback, whose headwords come first and keep their ids."""

    def __init__(self, lemmas: list[str], labelled: Labelled, lexicon: NamedCatalogue | None) -> None:
        self.counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._parts: dict[tuple[str, str], int] = defaultdict(int)
        for lemma, (occurrence, labels) in zip(lemmas, labelled, strict=True):
            if not lemma:
                raise InputError(f"The labelled word {occurrence.word!r} has no letter or digit. Remove its rows.")
            for label in labels:
                self.counts[lemma][label] += 1 / len(labels)
                self._parts[lemma, label] |= part_bits(occurrence.pos)
        if all(len(senses) < 2 for senses in self.counts.values()):
            raise InputError("No word has two different labels, so there is nothing to learn. Label more senses.")
        self._lexicon, self._n_users = lexicon, Counter(label for _, label in self._parts)
        words = dict.fromkeys([*(lexicon.headwords.words if lexicon else ()), *self.counts])
        self.ids = dict(zip(words, range(len(words)), strict=True))

    def pseudo_counts(self) -> Array:
        return np.array([count for lemma in self.ids if lemma in self.counts for count in self._pseudo_counts(lemma)])

    def right_answers(self, lemmas: list[str], labelled: Labelled) -> Array:
        places = {lemma: {label: at for at, label in enumerate(senses)} for lemma, senses in self.counts.items()}
        right = np.zeros((len(lemmas), max(map(len, places.values()))), bool)
        for row, lemma, (_, labels) in zip(right, lemmas, labelled, strict=True):
            for label in labels:
                row[places[lemma][label]] = True
        return right

    def arrays(self, vocabulary: Vocabulary) -> dict[str, Array]:
        by_word = [sorted(self._senses(lemma), key=lambda sense: -sense.prior) for lemma in self.ids]
        keys, priors, parts, glosses, outputs, sources = zip(*(one for word in by_word for one in word), strict=True)
        found = vocabulary.find_all(list(self.ids))
        headwords = Vocabulary(list(self.ids), np.where(found >= 0, vocabulary.counts[found], 0))
        return name_arrays(vocabulary, headwords, keys, glosses) | {
            "sense_offsets": offsets_of([len(word) for word in by_word]),
            "priors": np.array(priors),
            "parts": np.array(parts, np.uint8),
            "output_offsets": offsets_of([len(self.counts.get(lemma, ())) for lemma in self.ids]),
            "outputs": np.array(outputs, np.int32),
            "sources": np.array(sources, np.int32),
        }

    def _listed(self, lemma: str) -> dict[str, _Sense]:
        """A word's senses in the fallback."""
        known = self._lexicon
        if known is None or (word := known.headwords.find(lemma)) < 0:
            return {}
        senses = [
            (known.keys[s], known.priors[s], known.parts[s], known.glosses[s], -1, s) for s in known.of_word(word)
        ]
        return {sense[0]: _Sense(*sense) for sense in senses}

    def _pseudo_counts(self, lemma: str) -> list[float]:
        listed = self._listed(lemma)
        return [
            _SMOOTHING + (_FALLBACK_LABELS * listed[key].prior if key in listed else 0) for key in self.counts[lemma]
        ]

    def _senses(self, lemma: str) -> Iterator[_Sense]:
        """The labelled ones, and the fallback's for the parts of speech that have no label."""
        listed, labels = self._listed(lemma), self.counts.get(lemma, {})
        parts = [self._parts[lemma, label] for label in labels]
        kept = [one for one in listed.values() if one.key not in labels and not any(one.part & part for part in parts)]
        yield from kept
        if labels:
            counts = np.add(list(labels.values()), self._pseudo_counts(lemma))
            priors = counts / counts.sum() * max(1 - sum(sense.prior for sense in kept), 1e-9)
            for output, label in enumerate(labels):
                is_shared = self._n_users[label] > 1 or (self._lexicon is not None and label in self._lexicon.ids)
                key = shared_key(lemma, label) if is_shared and label not in listed else label
                yield _Sense(
                    key, priors[output], parts[output], listed[label].gloss if label in listed else "", output, -1
                )


def _readings(
    labels: _Labels, lemmas: list[str], labelled: Labelled, vectors: WordVectors, lexicon: FittedModel | None
) -> Iterator[tuple[str, int, int, float]]:
    """Forms as labelled, the lemmas, the fallback's forms, and English inflections that have a vector."""
    tails = spellings(vectors.tokeniser, [one.text[one.at : one.at + _FORM_CHARACTERS] for one, _ in labelled])
    seen = Counter(
        (" ".join(tail.split(" ")[: lemma.count(" ") + 1]), lemma, one.pos)
        for tail, lemma, (one, _) in zip(tails, lemmas, labelled, strict=True)
    )
    if lexicon:  # a few labels on "in" or "a" are no reason to tag what the fallback skips as function words
        skipped = set(lexicon.catalogue.headwords.words) - set(lexicon.forms.spellings.words)
        seen = Counter({reading: count for reading, count in seen.items() if skipped.isdisjoint(reading[:2])})
    for (form, lemma, pos), count in seen.items():
        if (
            form
            and len(set(form.split(" ")) - set(lemma.split(" "))) <= 1
            and (" " not in lemma or form[0] == lemma[0])
        ):
            yield form, labels.ids[lemma], part_bits(pos), count
    for lemma, pos in dict.fromkeys((lemma, pos) for _, lemma, pos in seen):
        yield lemma, labels.ids[lemma], part_bits(pos), 0.1
        for form in phrase_inflections(lemma, pos, "en", {}):
            if min(map(vectors.vocabulary.find, form.split(" "))) >= 0:
                yield form, labels.ids[lemma], part_bits(pos), 0.001
    if lexicon:
        forms = lexicon.forms
        for form, word, parts in zip(forms.spellings.words, forms.words.tolist(), forms.parts.tolist(), strict=True):
            yield form, word, parts, 0.01
