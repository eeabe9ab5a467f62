"""Making a BLSTM tagger's model from labelled occurrences."""

from collections.abc import Callable

from wsd_spark.config.dictionary import TrainSettings
from wsd_spark.dictionary.named_catalogue import NameArrays
from wsd_spark.dictionary.scorer import LexiconFitArrays
from wsd_spark.dictionary.word_vectors import WordVectors
from wsd_spark.errors import InputError
from wsd_spark.model.groups import without
from wsd_spark.model.layout import SenseArrays
from wsd_spark.model.manifest import TrainingRecord
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents
from wsd_spark.supervised.scorer import FALLBACK, NETWORK, OutputArrays, network_inputs
from wsd_spark.supervised.untrained import Labels, check_fallback, untrained

_DESCRIPTIONS = NameArrays.keys, NameArrays.glosses, SenseArrays.neighbours, SenseArrays.context_words
_NOT_FOR_FALLBACK = *_DESCRIPTIONS, SenseArrays.vectors, LexiconFitArrays.weights


def train_model(
    labelled: Labels,
    vectors: WordVectors,
    fallback: Model | None,
    settings: TrainSettings,
    report: Callable[[str], None],
) -> Contents:
    from wsd_spark.supervised.epochs import LabelledTargets, Start, train

    if fallback is not None:
        _check_fallback(fallback, vectors)
    contents, senses, batch, targets = untrained(labelled, vectors.tokeniser, vectors.vocabulary, fallback)
    output_offsets = OutputArrays(contents.arrays).output_offsets
    inputs = network_inputs(batch, targets, len(vectors.vocabulary), output_offsets)
    both_vectors = vectors.targets if vectors.contexts is None else vectors.targets + vectors.contexts
    start = Start(vectors.directions(both_vectors), vectors.vocabulary.counts, output_offsets, senses.pseudo_counts())
    trained = train(LabelledTargets(*inputs, senses.right_answers()), start, settings, report)

    record = TrainingRecord(
        words=len(senses.counts),
        senses=len(start.pseudo_counts),
        labels=len(labelled),
        epochs=trained.epochs,
        curve=trained.curve,
        settings=settings.model_dump(),
    )
    contents = contents.noting(method=settings.tagger.cell, training=record).adding(NETWORK.pack(trained.arrays))
    return _with_fallback(contents, fallback.contents) if fallback else contents


def _check_fallback(fallback: Model, vectors: WordVectors) -> None:
    check_fallback(fallback)
    if fallback.tokeniser.with_terms([]) != vectors.tokeniser.with_terms([]):
        raise InputError("The fallback and the vectors split text differently. Fit the lexicon to the same vectors.")


def _with_fallback(tagger: Contents, fallback: Contents) -> Contents:
    manifest = tagger.manifest._replace(fallback=fallback.manifest._replace(arrays=None, blocks=None))
    return Contents(manifest, {**tagger.arrays, **FALLBACK.pack(without(fallback.arrays, *_NOT_FOR_FALLBACK))})
