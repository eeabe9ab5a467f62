"""Making a tagger's model from labelled occurrences."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from wsd_spark.config.dictionary import TrainSettings
from wsd_spark.dictionary.forms import FormArrays, settle_forms, with_symbols
from wsd_spark.dictionary.inflection import phrase_inflections
from wsd_spark.dictionary.named_catalogue import NameArrays, NamedCatalogue
from wsd_spark.dictionary.scorer import LexiconFitArrays, named_model
from wsd_spark.dictionary.word_vectors import WordVectors
from wsd_spark.errors import InputError
from wsd_spark.model.finder import part_bits
from wsd_spark.model.groups import without
from wsd_spark.model.layout import SenseArrays, WordArrays
from wsd_spark.model.manifest import Kind, Manifest, TrainingRecord
from wsd_spark.model.model import Model
from wsd_spark.model.results import Occurrence
from wsd_spark.model.stored import Contents
from wsd_spark.supervised.labelled_senses import Labelled, LabelledSenses
from wsd_spark.supervised.scorer import FALLBACK, NETWORK, NetworkScorer, OutputArrays, network_inputs

_FORM_CHARACTERS = 100  # no labelled form is longer
# What a reading weighs when headwords compete for a form. One that was labelled weighs 1 each time.
_AS_LEMMA, _AS_IN_FALLBACK, _AS_INFLECTION = 0.1, 0.01, 0.001
_DESCRIPTIONS = NameArrays.keys, NameArrays.glosses, SenseArrays.neighbours, SenseArrays.context_words
_NOT_FOR_FALLBACK = *_DESCRIPTIONS, SenseArrays.vectors, LexiconFitArrays.weights


def train_model(
    labelled: Sequence[tuple[Occurrence, list[str]]],
    vectors: WordVectors,
    fallback: Model | None,
    settings: TrainSettings,
    report: Callable[[str], None],
) -> Contents:
    """From occurrences, each with its right answers."""
    from wsd_spark.supervised.epochs import LabelledTargets, Start, train

    if fallback is not None:
        _check_fallback(fallback, vectors)
    occurrences = [occurrence for occurrence, _ in labelled]
    words = [occurrence.word for occurrence in occurrences]
    vectors = vectors._replace(tokeniser=fallback.tokeniser if fallback else with_symbols(vectors.tokeniser, words))
    lemmas = vectors.tokeniser.headwords(words)
    examples = [Labelled(lemma, *example) for lemma, example in zip(lemmas, labelled, strict=True)]
    senses = LabelledSenses(examples, NamedCatalogue(fallback.contents) if fallback else None)
    forms = settle_forms(_readings(senses, examples, vectors, fallback))
    arrays = WordArrays.of(vectors.vocabulary) | senses.arrays(vectors.vocabulary) | FormArrays.of(forms)
    manifest = Manifest(Kind.tagger, settings.tagger.cell, vectors.tokeniser)

    _, batch, targets = named_model(Contents(manifest, arrays), NetworkScorer).locate(occurrences)
    output_offsets = OutputArrays(arrays).output_offsets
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
    contents = Contents(manifest._replace(training=record), arrays | NETWORK.pack(trained.arrays))
    return _with_fallback(contents, fallback.contents) if fallback else contents


def _check_fallback(fallback: Model, vectors: WordVectors) -> None:
    if fallback.manifest.kind != Kind.lexicon:
        raise InputError(f"{fallback.contents.uri} is not a fitted lexicon. Give --fallback a model from fit-lexicon.")
    if fallback.tokeniser.with_terms([]) != vectors.tokeniser.with_terms([]):
        raise InputError("The fallback and the vectors split text differently. Fit the lexicon to the same vectors.")
    fallback.contents.verify()


def _with_fallback(tagger: Contents, fallback: Contents) -> Contents:
    manifest = tagger.manifest._replace(fallback=fallback.manifest._replace(arrays=None, blocks=None))
    return Contents(manifest, {**tagger.arrays, **FALLBACK.pack(without(fallback.arrays, *_NOT_FOR_FALLBACK))})


def _readings(
    senses: LabelledSenses, examples: list[Labelled], vectors: WordVectors, fallback: Model | None
) -> Iterator[tuple[str, int, int, float]]:
    """Forms as labelled, the lemmas, English inflections that have a vector, and the fallback's forms."""
    seen = _labelled_forms(examples, vectors)
    listed = list(FormArrays(fallback.contents.arrays)) if fallback else []
    # A few labels on "in" or "a" are no reason to tag what the fallback skips as function words.
    skipped = set(fallback or ()) - {form.spelling for form in listed}
    seen = {(form, lemma, pos): n for (form, lemma, pos), n in seen.items() if skipped.isdisjoint([form, lemma])}
    for (form, lemma, pos), count in seen.items():
        if _could_inflect(form, lemma):
            yield form, senses.ids[lemma], part_bits(pos), count
    for lemma, pos in dict.fromkeys((lemma, pos) for _, lemma, pos in seen):
        yield lemma, senses.ids[lemma], part_bits(pos), _AS_LEMMA
        for form in phrase_inflections(lemma, pos, "en", {}, vectors.vocabulary):
            yield form, senses.ids[lemma], part_bits(pos), _AS_INFLECTION
    for spelling, headword, parts in listed:
        yield spelling, headword, parts, _AS_IN_FALLBACK


def _labelled_forms(examples: list[Labelled], vectors: WordVectors) -> dict[tuple[str, str, str | None], int]:
    """How often each form, lemma and part of speech is labelled. A form has as many tokens as its lemma."""
    occurrences = [example.occurrence for example in examples]
    tails = vectors.tokeniser.headwords([one.text[one.at : one.at + _FORM_CHARACTERS] for one in occurrences])
    return Counter(
        (" ".join(tail.split(" ")[: lemma.count(" ") + 1]), lemma, occurrence.pos)
        for tail, (lemma, occurrence, _) in zip(tails, examples, strict=True)
    )


def _could_inflect(form: str, lemma: str) -> bool:
    """Only one word of a phrase changes, and not the phrase's first letter."""
    n_changed = len(set(form.split(" ")) - set(lemma.split(" ")))
    return bool(form) and n_changed <= 1 and (" " not in lemma or form[0] == lemma[0])
