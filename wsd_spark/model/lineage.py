"""What a rebuild needs from the previous model: how it tags occurrences, and which sense numbers it has used."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.errors import InputError, ModelError
from wsd_spark.model.folder import versions
from wsd_spark.model.kinds import open_model
from wsd_spark.model.model import Model
from wsd_spark.senses.numbering import inherit_numbers
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.senses.rules import as_stream
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, pack_words, unpack_words


def open_lineage(location: str, tokeniser: Tokeniser) -> list[Model]:
    """The previous model, then its folder's other versions: one that was rolled back has used numbers too."""
    previous, root = open_model(location), storage.absolute(location)
    if previous.contents.manifest["kind"] != "induced":
        raise InputError("--previous needs a model of induced senses, whose senses have numbers.")
    if previous.tokeniser != tokeniser:
        raise InputError(f"{location} spells its words differently. Use its settings under tokens, or drop --previous.")
    models = [previous]
    for name in versions(root)[1:]:
        with suppress(ModelError):
            models.append(open_model(storage.join(root, "versions", name)))
    return [model for model in models if model.contents.manifest["kind"] == "induced"]


def last_numbers(models: Sequence[Model]) -> dict[str, int]:
    """The highest sense number that each word has ever had, in these models or before them."""
    result: dict[str, int] = {}
    for model in models:
        arrays, catalogue = model.contents.arrays, model.catalogue
        words, numbers = catalogue.headwords.words, np.maximum.reduceat(arrays["numbers"], catalogue.offsets[:-1])
        if "retired_words" in arrays:
            words, numbers = (
                [*words, *unpack_words(arrays["retired_words"])],
                np.append(numbers, arrays["retired_numbers"]),
            )
        for word, number in zip(words, numbers.tolist(), strict=True):
            result[word] = max(number, result.get(word, 0))
    return result


def retired_arrays(lineage: Sequence[Model], model: Model) -> dict[str, Array]:
    """The record of numbers that `model` no longer shows, so that no later build uses them again."""
    current = last_numbers([model])
    retired = {word: number for word, number in last_numbers(lineage).items() if number > current.get(word, 0)}
    return {"retired_words": pack_words(list(retired)), "retired_numbers": np.array([*retired.values()], np.int32)}


class Predecessor:
    """The previous model, as seen from the vocabulary of a new build."""

    def __init__(self, lineage: Sequence[Model], vocabulary: Vocabulary) -> None:
        self._model, self._words, self._last = lineage[0], vocabulary.words, last_numbers(lineage)
        ids = self._model.catalogue.vocabulary.find_all(vocabulary.words)
        self._ids = np.append(np.where(ids < 0, BOUNDARY - 1, ids), BOUNDARY).astype(np.int32)

    def posteriors(self, word: int, windows: Array) -> Array | None:
        if (old := self._ids[word]) < 0:
            return None
        tokens, positions = as_stream(windows)
        tokens = np.insert(self._ids[tokens], np.arange(1, len(windows)) * windows.shape[1], BOUNDARY)
        known = np.flatnonzero(tokens >= BOUNDARY)
        positions, words = np.searchsorted(known, positions + np.arange(len(windows))), np.full(len(windows), old)
        answers = self._model.rule.infer(self._model.checked_mixtures, tokens[known], positions, words)
        return answers.posteriors.reshape(len(windows), len(self._model.catalogue.of_word(old)))

    def numbers(self, occurrences: Occurrences, posteriors: Array) -> Array:
        """The numbers of the senses that the new build gives these `posteriors`."""
        word, earlier, arrays = occurrences.word, occurrences.earlier, self._model.contents.arrays
        last = self._last.get(self._words[word], 0)
        if earlier is None:
            return last + 1 + np.arange(posteriors.shape[1])
        senses, typical = self._model.catalogue.of_word(self._ids[word]), np.zeros(earlier.shape, bool)
        if posteriors.shape[1] > 1 and "context_words" in arrays:
            context = self._ids[occurrences.windows]
            for column, telling in enumerate(arrays["context_words"][senses]):
                typical[:, column] = np.isin(context, telling[telling >= 0]).any(axis=1)
        numbers = arrays["numbers"][senses]
        return inherit_numbers(posteriors, earlier, typical, numbers, last) if len(earlier) else numbers[:1]
