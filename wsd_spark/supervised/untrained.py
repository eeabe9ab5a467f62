"""A tagger before it is trained: its words, their forms and their senses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from wsd_spark.dictionary.forms import FormArrays, settle_forms, with_symbols
from wsd_spark.dictionary.inflection import phrase_inflections
from wsd_spark.dictionary.named_catalogue import NamedCatalogue, SenseKeyArrays
from wsd_spark.dictionary.scorer import named_model
from wsd_spark.errors import InputError
from wsd_spark.model.finder import part_bits
from wsd_spark.model.layout import WordArrays
from wsd_spark.model.manifest import Kind, Manifest
from wsd_spark.model.model import Model
from wsd_spark.model.results import Occurrence
from wsd_spark.model.scorer import Targets
from wsd_spark.model.stored import Contents
from wsd_spark.supervised.labelled_senses import Labelled, LabelledSenses
from wsd_spark.supervised.scorer import NetworkScorer
from wsd_spark.text.batch import Batch
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary

Labels: TypeAlias = Sequence[tuple[Occurrence, list[str]]]  # occurrences, each with its right answers

_FORM_CHARACTERS = 100  # no labelled form is longer
# What a reading weighs when headwords compete for a form. One that was labelled weighs 1 each time.
_AS_LEMMA, _AS_IN_FALLBACK, _AS_INFLECTION = 0.1, 0.01, 0.001


class Untrained(NamedTuple):
    contents: Contents
    senses: LabelledSenses
    batch: Batch
    targets: Targets  # one for each label


def check_fallback(fallback: Model) -> None:
    if fallback.manifest.kind != Kind.lexicon:
        raise InputError(f"{fallback.contents.uri} is not a fitted lexicon. Give --fallback a model from fit-lexicon.")
    fallback.contents.verify()


def untrained(
    labelled: Labels, tokeniser: Tokeniser, vocabulary: Vocabulary, fallback: Model | None, all_listed: bool = False
) -> Untrained:
    """`all_listed` keeps the fallback's senses of a labelled word, whether or not they have labels."""
    occurrences = [occurrence for occurrence, _ in labelled]
    words = [occurrence.word for occurrence in occurrences]
    tokeniser = fallback.tokeniser if fallback else with_symbols(tokeniser, words)
    examples = [Labelled(lemma, *example) for lemma, example in zip(tokeniser.headwords(words), labelled, strict=True)]
    listed = NamedCatalogue(fallback.contents) if fallback else None
    if listed:
        examples = [one._replace(labels=list(dict.fromkeys(map(listed.key_for, one.labels)))) for one in examples]
    senses = LabelledSenses(examples, listed, all_listed)
    forms = settle_forms(_readings(senses, examples, tokeniser, vocabulary, fallback))
    arrays = WordArrays.of(vocabulary) | senses.arrays(vocabulary) | FormArrays.of(forms)
    arrays |= SenseKeyArrays.of(listed.stated_sense_keys if listed else {})
    contents = Contents(Manifest(Kind.tagger, "", tokeniser), arrays)
    _, batch, targets = named_model(contents, NetworkScorer).locate(occurrences)
    return Untrained(contents, senses, batch, targets)


def _readings(
    senses: LabelledSenses,
    examples: list[Labelled],
    tokeniser: Tokeniser,
    vocabulary: Vocabulary,
    fallback: Model | None,
) -> Iterator[tuple[str, int, int, float]]:
    """Forms as labelled, the lemmas, English inflections of the vocabulary, and the fallback's forms."""
    seen = _labelled_forms(examples, tokeniser)
    listed = list(FormArrays(fallback.contents.arrays)) if fallback else []
    # A few labels on "in" or "a" are no reason to tag what the fallback skips as function words.
    skipped = set(fallback or ()) - {form.spelling for form in listed}
    seen = {(form, lemma, pos): n for (form, lemma, pos), n in seen.items() if skipped.isdisjoint([form, lemma])}
    for (form, lemma, pos), count in seen.items():
        if _could_inflect(form, lemma):
            yield form, senses.ids[lemma], part_bits(pos), count
    for lemma, pos in dict.fromkeys((lemma, pos) for _, lemma, pos in seen):
        yield lemma, senses.ids[lemma], part_bits(pos), _AS_LEMMA
        for form in phrase_inflections(lemma, pos, "en", {}, vocabulary):
            yield form, senses.ids[lemma], part_bits(pos), _AS_INFLECTION
    for spelling, headword, parts in listed:
        yield spelling, headword, parts, _AS_IN_FALLBACK


def _labelled_forms(examples: list[Labelled], tokeniser: Tokeniser) -> dict[tuple[str, str, str | None], int]:
    """How often each form, lemma and part of speech is labelled. A form has as many tokens as its lemma."""
    occurrences = [example.occurrence for example in examples]
    tails = tokeniser.headwords([one.text[one.at : one.at + _FORM_CHARACTERS] for one in occurrences])
    return Counter(
        (" ".join(tail.split(" ")[: lemma.count(" ") + 1]), lemma, occurrence.pos)
        for tail, (lemma, occurrence, _) in zip(tails, examples, strict=True)
    )


def _could_inflect(form: str, lemma: str) -> bool:
    """Only one word of a phrase changes, and not the phrase's first letter."""
    n_changed = len(set(form.split(" ")) - set(lemma.split(" ")))
    return bool(form) and n_changed <= 1 and (" " not in lemma or form[0] == lemma[0])
