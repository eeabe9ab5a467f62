"""Adding an edits file to the edits that a model has already."""

from collections.abc import Collection, Mapping
from copy import deepcopy

from wsd_spark.edits.file import EditsFile, WordTable
from wsd_spark.edits.record import Edits, WordEdits
from wsd_spark.errors import InputError, UnknownWordError
from wsd_spark.model.model import Model

_RESET = "Put reset = true in the word's table to start from the senses as they were induced."


def combined(edits: Edits, file: EditsFile, unedited: Model, highest_numbers: Mapping[str, int]) -> Edits:
    """`highest_numbers` has the highest of each word's senses that `unedited` lacks, if it has ever had any."""
    edits = deepcopy(edits)
    for typed, table in file.tables.items():
        spelling = unedited.tokeniser.spelling(typed)
        if table.reset and spelling in edits and unedited.catalogue.headwords.find(spelling) < 0:
            del edits[spelling]  # the word has left the vocabulary, or has become a form of another
            if table == WordTable(reset=True):
                continue
            table = table.model_copy(update={"reset": False})
        try:
            headword = unedited.word_id(typed)
        except UnknownWordError as error:
            raise file.mistake(str(error), typed) from None
        word = unedited.catalogue.headwords.words[headword]
        editor = _Editor(edits.setdefault(word, WordEdits()), file, typed, unedited)
        if table.reset:
            editor.reset(table.examples)
        editor.merge(table.merge)
        editor.name(table.names)
        editor.drop(table.drop)
        editor.add_examples(table.examples, highest_numbers.get(word, 0))
        editor.check_that_one_is_left()
    return {word: own for word, own in edits.items() if own != WordEdits()}


class _Editor:
    """Changes one word's edits in place. Asking for what is done already changes nothing."""

    def __init__(self, edits: WordEdits, file: EditsFile, word: str, unedited: Model) -> None:
        self._edits = edits
        self._file = file
        self._word = word
        self._model = unedited
        self._headword = unedited.word_id(word)
        self._induced = unedited.catalogue.numbers[unedited.catalogue.of_word(self._headword)].tolist()

    def reset(self, taught_again: Collection[str]) -> None:
        """An added sense that gets examples again keeps its number."""
        edits = self._edits
        added = {number: edits.names[number] for number in edits.examples.keys() - self._induced}
        for table in edits.names, edits.joins, edits.drop, edits.examples:
            table.clear()
        edits.names.update({number: name for number, name in added.items() if name in taught_again})

    def merge(self, groups: list[list[int]]) -> None:
        joins = self._edits.joins
        for first, *others in groups:
            self._check_known([first, *others], "merge")
            head = self._edits.head_of(first)
            for other in set(map(self._edits.head_of, others)) - {head}:
                if dropped := {head, other} & set(self._edits.drop):
                    raise self._mistake(f"Sense {min(dropped)} is dropped. {_RESET}", "merge")
                joins.update({member: head for member in joins if joins[member] == other} | {other: head})

    def drop(self, numbers: list[int]) -> None:
        self._check_known(numbers, "drop")
        for number in numbers:
            if self._edits.head_of(number) not in numbers:
                raise self._mistake(f"Sense {number} has joined {self._edits.joins[number]}. {_RESET}", "drop")
        heads = {self._edits.head_of(number) for number in numbers}
        self._edits.drop[:] = sorted({*self._edits.drop, *heads})

    def name(self, names: dict[int, str]) -> None:
        self._check_known(list(names), "names")
        self._edits.names.update(names)

    def add_examples(self, examples: dict[str, list[str]], highest_number: int) -> None:
        edits = self._edits
        for name, sentences in examples.items():
            named = [number for number in sorted(edits.names) if edits.names[number] == name]
            taught = [number for number in named if number in edits.examples]
            number = next(iter(taught + named), max(highest_number, *self._numbers) + 1)
            if edits.head_of(number) in edits.drop:
                raise self._mistake(f"The sense {name!r} is dropped. {_RESET}", "examples", name)
            for sentence in sentences:
                self._check_sentence(sentence, number, name)
            edits.names[number] = name
            edits.examples[number] = list(dict.fromkeys([*edits.examples.get(number, []), *sentences]))

    def check_that_one_is_left(self) -> None:
        if set(map(self._edits.head_of, [*self._induced, *self._edits.examples])) <= set(self._edits.drop):
            raise self._mistake("That would drop every sense. To leave a word untagged, use tag --word.", "drop")

    @property
    def _numbers(self) -> set[int]:
        """With those that earlier edits speak of, though a rebuild may have lost them."""
        edits = self._edits
        return {*self._induced, *edits.names, *edits.joins, *edits.joins.values(), *edits.drop}

    def _check_known(self, numbers: list[int], key: str) -> None:
        if unknown := set(numbers) - self._numbers:
            known = ", ".join(map(str, sorted(self._numbers - {*self._edits.joins, *self._edits.drop})))
            raise self._mistake(f"{self._word!r} has no sense {min(unknown)}. It has {known}.", key)

    def _check_sentence(self, sentence: str, number: int, name: str) -> None:
        batch = self._model.finder.read_query(sentence)
        if self._model.finder.first_token(batch, self._headword, self._word) is None:
            raise self._mistake(f"This does not hold the word {self._word!r}: {sentence[:80]}", "examples", name)
        if not self._model.disambiguate(self._word, sentence).has_evidence:
            raise self._mistake(f"The model knows no other word of this: {sentence[:80]}", "examples", name)
        for other, sentences in self._edits.examples.items():
            if other != number and sentence in sentences:
                cause = f"This is an example of {self._edits.names[other]!r} too: {sentence[:80]}"
                raise self._mistake(cause, "examples", name)

    def _mistake(self, cause: str, *path: str) -> InputError:
        return self._file.mistake(cause, self._word, *path)
