"""A model and its queries."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, padded, rarity, unit
from wsd_spark.errors import DamagedModelError, InputError, UnknownWordError
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.forms import part_bits
from wsd_spark.model.layout import rule_of
from wsd_spark.model.results import Disambiguation, Example, Occurrence, Sense, Tag, TagArrays
from wsd_spark.model.stored import Contents
from wsd_spark.senses.mixtures import Mixtures, mixtures_in
from wsd_spark.senses.neighbours import nearest
from wsd_spark.senses.rules import Rule
from wsd_spark.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    import pandas as pd

    from wsd_spark.text.encoder import Encoded, Encoder

_BATCH_CHARACTERS = 1 << 20


class Model:
    """Open one with `wsd_spark.load`. Wherever a sense key is asked for, a word stands for its most probable sense."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.tokeniser = Tokeniser(**contents.manifest["tokeniser"])
        self._idle_encoders: list[Encoder] = []

    def __repr__(self) -> str:
        return f"<{self.contents.manifest['method']} model of {len(self):,} words and {len(self.catalogue):,} senses>"

    def __len__(self) -> int:
        return len(self.catalogue.headwords)

    def __iter__(self) -> Iterator[str]:
        return iter(self.catalogue.headwords.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) >= 0

    def senses(self, word: str) -> list[Sense]:
        """Every sense that tagging can return for a word, most probable first."""
        return [self.catalogue.describe(sense) for sense in self.catalogue.of_word(self.word_id(word))]

    def examples(self, key: str) -> list[Example]:
        """The occurrences of a sense that the model keeps, clearest first."""
        return self.catalogue.examples(self.sense_id(key))

    def vector(self, key: str) -> Array:
        self.require_vectors()
        return np.array(self.contents.rows("vectors")[self.sense_id(key)])

    @overload
    def most_similar(self, key: str, topn: int = 10) -> list[tuple[str, float]]: ...  # type: ignore[overload-overlap]
    @overload
    def most_similar(self, key: Iterable[str], topn: int = 10) -> list[list[tuple[str, float]]]: ...
    def most_similar(self, key: str | Iterable[str], topn: int = 10) -> list[Any]:
        """The other senses with the highest cosine. For many keys, pass them together: that is much faster."""
        if isinstance(key, str):
            return self.most_similar([key], topn)[0]
        if topn < 0:
            raise InputError(f"topn must be 0 or more, not {topn}.")
        senses = [self.sense_id(one) for one in key]
        ids, cosines = nearest(self._directions[senses], self._directions, topn + 1)
        return [
            [(self.catalogue.key(other), cosine) for other, cosine in zip(*row, strict=True) if other != sense][:topn]
            for sense, *row in zip(senses, ids.tolist(), cosines.tolist(), strict=True)
        ]

    def disambiguate(self, word: str, text: str, at: int | None = None, pos: str | None = None) -> Disambiguation:
        """The sense of `word` in `text`: at its first occurrence, or at the token that holds the character `at`.

        `pos` (n, v, a or r) narrows a dictionary's senses to one part of speech. Induced senses have none.
        """
        part_bits(pos)
        headword = self.word_id(word)
        window = self._window(headword, text, at)
        return self._result(headword, self._row_rule.posterior(self._row_mixtures, headword, window), window)

    def disambiguate_many(self, occurrences: Sequence[Occurrence]) -> list[Disambiguation | None]:
        """Like `disambiguate`, in one call to the kernel. The result is None for a word that the model lacks."""
        words = np.array([self._find(occurrence.word) for occurrence in occurrences], np.int32)
        known, results = np.flatnonzero(words >= 0).tolist(), dict[int, Disambiguation]()
        if known:
            windows = np.stack([self._window(words[i], occurrences[i].text, occurrences[i].at) for i in known])
            answers = self.rule.infer_windows(self.checked_mixtures, windows, words[known])
            for index, window, (start, stop) in zip(known, windows, pairwise(answers.offsets), strict=True):
                results[index] = self._result(words[index], answers.posteriors[start:stop], window)
        return [results.get(index) for index in range(len(occurrences))]

    def tag(self, texts: Iterable[str | None]) -> list[list[Tag]]:
        """For each text, the sense of every known word, with its character offsets."""
        catalogue, results = self.catalogue, list[list[Tag]]()
        for batch in _batches(texts):
            found = self.tag_arrays(batch)
            words = map(catalogue.headwords.words.__getitem__, catalogue.words[found.senses].tolist())
            keys = map(catalogue.keys.__getitem__, found.senses.tolist())
            columns = found.starts.tolist(), found.stops.tolist(), words, keys, found.probabilities.tolist()
            tags = list(map(Tag._make, zip(*columns, strict=True)))
            results += [tags[start:stop] for start, stop in pairwise(found.offsets.tolist())]
        return results

    def tag_arrays(self, texts: Sequence[str], wanted: Array | None = None) -> TagArrays:
        """What `tag` finds, with no Python object per tag. `wanted` says of each headword whether to tag it."""
        tokens, offsets, starts, stops = self.encode(texts)
        positions = np.flatnonzero(tokens >= 0 if wanted is None else (tokens >= 0) & wanted.take(tokens))
        answers = self.rule.infer(self.checked_mixtures, tokens, positions, tokens.take(positions))
        spans = starts.take(positions), stops.take(positions)
        return TagArrays(np.searchsorted(positions, offsets), *spans, answers.best, answers.probabilities)

    def encode(self, texts: Sequence[str]) -> "Encoded":
        from wsd_spark.text.encoder import Encoder

        try:  # an encoder remembers spellings, and serves one thread at a time
            encoder = self._idle_encoders.pop()
        except IndexError:
            encoder = Encoder(self.tokeniser, self._token_id)
        encoded = encoder.encode(texts)
        self._idle_encoders.append(encoder)
        return encoded

    def embed(self, texts: Iterable[str | None]) -> Array:
        """A unit vector for each text, from the vectors of its words' senses; zeros if it has no known word.

        Frequent words count less, and the mean of all senses is taken out.
        """
        from scipy.sparse import csr_array

        weights, mean = self._embedding_terms
        results = [np.zeros((0, len(mean)), np.float32)]
        for batch in _batches(texts):
            found = self.tag_arrays(batch)
            bags = csr_array((weights[found.senses], found.senses, found.offsets), (len(batch), len(weights)))
            results.append(unit(bags @ self.vectors - np.outer(bags.sum(axis=1), mean)))
        return np.concatenate(results)

    def inventory(self) -> "pd.DataFrame":
        """A row for each sense."""
        import pandas as pd

        catalogue = self.catalogue
        frame = pd.DataFrame([catalogue.describe(sense) for sense in range(len(catalogue))], columns=Sense._fields)
        frame.insert(0, "word", [catalogue.headwords.words[word] for word in catalogue.words])
        frame.insert(3, "count", np.rint(self.sense_counts).astype(np.int64))
        return frame

    def word_id(self, word: str) -> int:
        if (found := self._find(word)) < 0:
            near = self.catalogue.headwords.spelt_like(self.tokeniser.word(word))
            hint = f"Did you mean {', '.join(near)}?" if near else "It is too rare in the corpus, or not one token."
            raise UnknownWordError(f"The model does not know the word {word!r}. {hint}")
        return found

    def sense_id(self, key: str) -> int:
        word, mark, number = key.rpartition("#")
        if not (mark and number.isdecimal()) or (word not in self and key in self):
            return self.catalogue.of_word(self.word_id(key))[0]
        senses = {self.catalogue.key(sense): sense for sense in self.catalogue.of_word(self.word_id(word))}
        for known, sense in senses.items():
            if known.rpartition("#")[2] == number:
                return sense
        raise UnknownWordError(f"The model has no sense {key!r}. It has {', '.join(senses)}.")

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.contents)

    @property
    def vectors(self) -> Array:
        """A row for each sense, in the order of `catalogue.keys`."""
        self.require_vectors()
        return self.contents.arrays["vectors"]

    @property
    def has_vectors(self) -> bool:
        return "vectors" in self.contents.arrays

    def require_vectors(self) -> None:
        if not self.has_vectors:
            raise InputError("A tagger has no sense vectors. Use a model from `build` or `fit-lexicon`.")

    @property
    def sense_counts(self) -> Array:
        """How often each sense is expected to occur in the corpus."""
        return self.catalogue.priors * self.catalogue.headwords.counts[self.catalogue.words]

    @cached_property
    def rule(self) -> Rule:
        return rule_of(self.contents, self.contents.arrays.__getitem__)

    @cached_property
    def _row_rule(self) -> Rule:
        return rule_of(self.contents, self.contents.rows)

    @cached_property
    def _row_mixtures(self) -> Mixtures:
        return Mixtures(*map(self.contents.rows, Mixtures._fields))

    @cached_property
    def mixtures(self) -> Mixtures:
        return mixtures_in(self.contents.arrays)

    @cached_property
    def checked_mixtures(self) -> Mixtures:
        """The mixtures, once it is certain that a kernel can follow every index."""
        rule, mixtures = self.rule, self.mixtures
        try:
            n_words, width = rule.shape
            mixtures.check(width)
            if (n_words, len(self.mixtures.sense_offsets) - 1) != (len(self.catalogue.vocabulary), len(self)):
                raise ValueError("its arrays are for different vocabularies")
            if width != padded(width) or self.rule.window < 1:
                raise ValueError("its rule is not valid")
        except ValueError as error:
            raise DamagedModelError(f"The model at {self.contents.uri} is damaged: {error}. Rebuild it.") from None
        return self.mixtures

    @cached_property
    def _directions(self) -> Array:
        return unit(self.vectors)

    @cached_property
    def _embedding_terms(self) -> tuple[Array, Array]:
        weights = rarity(self.catalogue.headwords.counts)[self.catalogue.words]
        masses = (weights * self.sense_counts).astype(np.float32)
        return weights, masses @ self.vectors / max(masses.sum(), np.float32(1e-20))

    def _token_id(self, word: str) -> int:
        return self.catalogue.vocabulary.find(word)

    def _find(self, word: str) -> int:
        return self.catalogue.headwords.find(self.tokeniser.word(word.strip()))

    def _window(self, headword: int, text: str, at: int | None) -> Array:
        """The known words around an occurrence and in its paragraph, with the headword in the middle."""
        word, reach = self.catalogue.headwords.words[headword], self._row_rule.window
        window = np.full(2 * reach + 1, BOUNDARY, np.int32)
        before, after = (
            [known for known in map(self.catalogue.vocabulary.find, side) if known >= 0][:reach]
            for side in self.tokeniser.around(text, word, at)
        )
        window[reach - len(before) : reach + 1 + len(after)] = [*before[::-1], headword, *after]
        return window

    def _result(self, headword: int, posterior: Array, window: Array) -> Disambiguation:
        keys = list(map(self.catalogue.key, self.catalogue.of_word(headword)))
        chances = np.minimum(posterior, 1).tolist()
        n_context_words = len(self._row_rule.context_of(window)[0])
        return Disambiguation(keys[posterior.argmax()], dict(zip(keys, chances, strict=True)), n_context_words)


def _batches(texts: Iterable[str | None]) -> Iterator[list[str]]:
    """Nulls, whether None or pandas' own, become empty texts."""
    if isinstance(texts, str):
        raise InputError("Pass a list of texts, not one string.")
    if isinstance(texts, Mapping) or hasattr(type(texts), "columns"):  # iterating over a table gives its names
        raise InputError('Pass one column of texts, such as frame["text"], not a whole table.')
    batch, size = [], 0
    for text in texts:
        if not isinstance(text, str) and text is not None and str(text) not in ("nan", "<NA>"):
            raise InputError(f"A text must be a string or null, not {type(text).__name__}.")
        batch.append(text if isinstance(text, str) else "")
        size += len(batch[-1]) + 1
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
