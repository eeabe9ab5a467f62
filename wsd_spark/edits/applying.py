"""A model with its edits applied, and without them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from wsd_spark.arrays import Array, owners, unit
from wsd_spark.edits.from_examples import Teacher
from wsd_spark.edits.record import Edits, WordEdits, packed_edits
from wsd_spark.edits.splice import packed, read_word, spliced
from wsd_spark.edits.word import edited_senses
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.groups import LazyArrays
from wsd_spark.model.layout import N_NEIGHBOURS, UNEDITED, EditArrays, SenseArrays
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents
from wsd_spark.senses.neighbours import nearest_of_other_words
from wsd_spark.text.vocabulary import pack_words

_WORDS = "words"  # among the `UNEDITED` arrays: whose senses they hold


def without_edits(contents: Contents) -> Contents:
    """The senses as they were induced. Arrays are read only when they are used."""
    if EditArrays.within(contents.arrays) is None:
        return contents
    replaced = UNEDITED.unpack(contents.arrays)
    arrays = contents.arrays
    if _WORDS in replaced:
        by_word = [name for name in replaced if name not in (_WORDS, SenseArrays.neighbours)]
        arrays = spliced(arrays, replaced[_WORDS], LazyArrays(by_word, replaced.__getitem__))
    names = [name for name in arrays if name not in {*EditArrays.names(), *map(UNEDITED.name, replaced)}]
    whole = replaced.keys() & {SenseArrays.neighbours}
    return Contents(contents.manifest, LazyArrays(names, lambda name: (replaced if name in whole else arrays)[name]))


def with_edits(unedited: Model, edits: Edits) -> Contents:
    if not edits:
        return unedited.contents
    headwords = unedited.catalogue.headwords
    by_word = {word: edits[headwords.words[word]] for word in sorted(headwords.find_all(list(edits))) if word >= 0}
    by_word = {word: _applicable(own, Teacher(unedited, word)) for word, own in by_word.items()}
    contents = unedited.contents
    if changing := {word: own for word, own in by_word.items() if own.changes_senses}:
        contents = Contents(contents.manifest, _changed_arrays(unedited, changing))
    catalogue = Catalogue(contents)
    senses = ((sense, own) for word, own in by_word.items() for sense in catalogue.of_word(word))
    names = {sense: name for sense, own in senses if (name := own.name_of(int(catalogue.numbers[sense])))}
    lines = pack_words(list(names.values()))
    return contents.adding(EditArrays.pack(record=packed_edits(edits), sense_names=lines, named=list(names)))


def _applicable(edits: WordEdits, teacher: Teacher) -> WordEdits:
    return replace(edits, examples={}) if edits.examples and not teacher.can_learn else edits


def _changed_arrays(unedited: Model, edits: Mapping[int, WordEdits]) -> dict[str, Array]:
    arrays = unedited.contents.arrays
    words = np.array(list(edits))
    before = [read_word(arrays, word) for word in edits]
    after = [edited_senses(old, edits[word], Teacher(unedited, word)) for word, old in zip(edits, before, strict=True)]
    changed = dict(spliced(arrays, words, packed(after, arrays)))
    replaced = {_WORDS: words, **packed(before, arrays)}
    if SenseArrays.neighbours in arrays:
        replaced[SenseArrays.neighbours] = arrays[SenseArrays.neighbours]
        changed[SenseArrays.neighbours] = _neighbours(SenseArrays(arrays), changed, unedited.catalogue, edits)
    return changed | UNEDITED.pack(replaced)


def _neighbours(
    old: SenseArrays, arrays: Mapping[str, Array], catalogue: Catalogue, edits: Mapping[int, WordEdits]
) -> Array:
    """The same under their new ids, less those that were dropped. Senses that were added get their own."""
    new = SenseArrays(arrays)
    assert old.neighbours is not None
    assert new.vectors is not None
    successors = np.arange(len(old.priors)) + (new.sense_offsets - old.sense_offsets)[catalogue.headword_of]
    for word, own in edits.items():
        ids = {int(new.numbers[sense]): sense for sense in range(*new.sense_offsets[word : word + 2])}
        for sense in catalogue.of_word(word):
            successors[sense] = ids.get(own.head_of(int(old.numbers[sense])), -1)
    heirs, sources = np.unique(successors, return_index=True)
    neighbours = np.full((len(new.priors), old.neighbours.shape[1]), -1, np.int32)
    neighbours[heirs[heirs >= 0]] = np.append(successors, -1)[old.neighbours[sources[heirs >= 0]]]
    if len(added := np.setdiff1d(np.arange(len(new.priors)), heirs)):
        words = owners(new.sense_offsets)
        counts = new.priors * catalogue.headwords.counts[words]
        neighbours[added] = nearest_of_other_words(added, N_NEIGHBOURS, unit(new.vectors), words, counts)
    is_repeat = np.tril(neighbours[:, :, None] == neighbours[:, None, :], -1).any(axis=2)
    return np.where(is_repeat, -1, neighbours)


def stale_edits(unedited: Model, edits: Edits) -> Iterator[str]:
    """A line for each edit that does not apply to these senses."""
    catalogue = unedited.catalogue
    for word, own in edits.items():
        if (headword := catalogue.headwords.find(word)) < 0:
            yield f"{word}: the word is not in the vocabulary"
            continue
        teacher = Teacher(unedited, headword)
        live = set(catalogue.numbers[catalogue.of_word(headword)].tolist())
        if own.examples and not teacher.can_learn:
            yield f"{word}: its examples are not used until a build has the word in senses.words, or keeps examples"
            continue
        for number, sentences in own.examples.items():
            lost = [sentence for sentence in sentences if teacher.locate(sentence) is None]
            live |= {number} if len(lost) < len(sentences) else set()
            yield from (f"{word}#{number}: this example does not hold the word: {sentence}" for sentence in lost)
        heads = set(map(own.head_of, live))
        gone = {*own.names, *own.joins, *own.joins.values(), *own.drop} - live - heads
        yield from (f"{word}#{number}: the sense is gone, and was {_as_edited(own, number)}" for number in sorted(gone))
        if heads <= set(own.drop):
            yield f"{word}: its dropped senses are kept, as it has no other"


def _as_edited(edits: WordEdits, number: int) -> str:
    if number in edits.names:
        return f"named {edits.names[number]!r}"
    return "dropped" if number in edits.drop else "merged"
