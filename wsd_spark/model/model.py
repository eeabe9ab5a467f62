"""A model and its queries."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.errors import InputError, UnknownWordError
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.finder import Finder, part_bits
from wsd_spark.model.fit import Fit
from wsd_spark.model.inventory import inventory_columns
from wsd_spark.model.layout import FitArrays, SenseArrays
from wsd_spark.model.results import Disambiguation, Example, Occurrence, Sense, Tag, TagArrays
from wsd_spark.model.scorer import Scorer, Targets
from wsd_spark.model.stored import Contents
from wsd_spark.model.tags import tag_frame, tag_lists, without_collecting
from wsd_spark.model.vectors import SenseVectors
from wsd_spark.text.batch import Batch
from wsd_spark.text.vocabulary import ids_of
from wsd_spark.text.wrapping import unwrapped

if TYPE_CHECKING:
    import pandas as pd

_BATCH_CHARACTERS = 1 << 20


class Model:
    """Open one with `wsd_spark.load`. Wherever a sense key is asked for, a word stands for its most probable sense."""

    def __init__(self, contents: Contents, catalogue: Catalogue, finder: Finder, scorer: Scorer) -> None:
        self.contents = contents
        self.manifest = contents.manifest
        self.tokeniser = contents.manifest.tokeniser
        self.catalogue = catalogue
        self.finder = finder
        self.scorer = scorer
        self.vectors = SenseVectors(contents, catalogue) if SenseArrays.vectors in contents.arrays else None
        self.fit = Fit(contents, catalogue) if FitArrays.features in contents.arrays else None

    def __repr__(self) -> str:
        return f"<{self.manifest.method} model of {len(self):,} words and {len(self.catalogue):,} senses>"

    def __len__(self) -> int:
        return len(self.catalogue.headwords)

    def __iter__(self) -> Iterator[str]:
        return iter(self.catalogue.headwords.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.finder.headword(word) >= 0

    def senses(self, word: str) -> list[Sense]:
        """Every sense that tagging can return for a word, most probable first."""
        return [self.catalogue.describe(sense) for sense in self.catalogue.of_word(self.word_id(word))]

    def examples(self, key: str) -> list[Example]:
        """The occurrences of a sense that the model keeps, typical ones first."""
        return self.catalogue.examples(self.sense_id(key))

    def inventory(self) -> "pd.DataFrame":
        """A row for each sense."""
        import pandas as pd

        return pd.DataFrame(inventory_columns(self.contents, self.catalogue))

    def disambiguate(self, word: str, text: str, at: int | None = None, pos: str | None = None) -> Disambiguation:
        """The sense of `word` in `text`: at its first occurrence, or at the token that holds the character `at`.

        `pos` (n, v, a or r) narrows a dictionary's senses to one part of speech. Induced senses have none.
        """
        parts = part_bits(pos)
        headword = self.word_id(word)
        batch = self.finder.read_query(self.unwrapped(text))
        first = self.finder.first_token(batch, headword, word) if at is None else batch.token_at(0, at)
        if first is None:
            raise InputError(f"The text does not hold {word!r}. For another form of it, give its offset as `at`.")
        if not (places := self._places_by_key(headword, parts)):
            raise UnknownWordError(f"The model has no sense of {word!r} with the part of speech {pos}. Leave that out.")
        target = self.finder.targets_at(batch, np.array([first]), np.array([headword]), np.array([parts]))
        chances, n_context_words = self.scorer.explain(batch, target)
        posterior = _by_key(chances.tolist(), places)
        key = max(posterior, key=lambda key: np.float32(posterior[key]))  # a near tie then goes as in `tag`
        sense = int(self.catalogue.offsets[headword]) + places[key]
        fit = self.fit.of_one(batch, first, sense) if self.fit else None
        return Disambiguation(key, posterior, n_context_words, self.catalogue.names.get(sense), fit)

    def posteriors_by_key(self, occurrences: Sequence[Occurrence]) -> list[dict[str, float] | None]:
        """What `disambiguate` gives as `posterior`, for many at once. None where it would not know the word."""
        known, batch, targets = self.locate(occurrences)
        found = self.scorer.posteriors(batch, targets)
        chances = found.chances.tolist()
        results: list[dict[str, float] | None] = [None] * len(occurrences)
        for index, headword, (start, stop) in zip(
            known, targets.headwords, pairwise(found.offsets.tolist()), strict=True
        ):
            places = self._places_by_key(headword, part_bits(occurrences[index].pos))
            results[index] = _by_key(chances[start:stop], places)
        return results

    def locate(self, occurrences: Sequence[Occurrence]) -> tuple[list[int], Batch, Targets]:
        """Which occurrences the model has senses for, a batch of their distinct texts, and their places in it."""
        headwords = {}
        for word, pos in {(one.word, one.pos) for one in occurrences}:
            headword = self.finder.headword(word)
            if headword >= 0 and self.catalogue.of_word_as(headword, part_bits(pos)):
                headwords[word, pos] = headword
        known = [index for index, one in enumerate(occurrences) if (one.word, one.pos) in headwords]
        chosen = [occurrences[index] for index in known]
        texts = ids_of(dict.fromkeys(one.text for one in chosen))
        batch = self.finder.read(list(map(self.unwrapped, texts)))
        firsts = np.array([batch.token_at(texts[one.text], one.at) for one in chosen], np.int64)
        words = np.array([headwords[one.word, one.pos] for one in chosen], np.int64)
        parts = np.array([part_bits(one.pos) for one in chosen], np.uint8)
        return known, batch, self.finder.targets_at(batch, firsts, words, parts)

    def tag(self, texts: Iterable[str | None], words: Iterable[str] | None = None) -> list[list[Tag]]:
        """For each text, the sense of every known word, or of just some `words`, with its character offsets."""
        batches = list(self._tag_batches(texts, words))  # the caller's iterator runs with the collector on
        with without_collecting():
            return [tags for found in batches for tags in tag_lists(found, self.catalogue)]

    def tag_frame(self, texts: Iterable[str | None], words: Iterable[str] | None = None) -> "pd.DataFrame":
        """What `tag` finds, with a row for each tag. Its `document` is the place of its text."""
        return tag_frame(list(self._tag_batches(texts, words)) or [self.tag_arrays([""])], self.catalogue)

    def tag_arrays(self, texts: Sequence[str], wanted: Array | None = None, with_fit: bool = True) -> TagArrays:
        """What `tag` finds in a paragraph a line, with no Python object per tag. `wanted` has a flag for each word."""
        batch = self.finder.read(texts)
        targets = self.finder.find(batch, wanted)
        found = self.scorer.posteriors(batch, targets)
        return TagArrays(
            np.searchsorted(targets.firsts, batch.offsets),
            batch.starts.take(targets.firsts),
            batch.stops.take(targets.lasts),
            found.best,
            found.probabilities,
            self.fit.of_many(batch, targets.firsts, found.best) if self.fit and with_fit else None,
        )

    def unwrapped(self, text: str) -> str:
        """A user's text as a build would read it from a table, at the same offsets."""
        return unwrapped(text, self.manifest.lines)

    def wanted(self, headwords: Sequence[int]) -> Array:
        is_wanted = np.zeros(len(self), bool)
        is_wanted[list(headwords)] = True
        return is_wanted

    def vector(self, key: str) -> Array:
        return self.required_vectors().of(self.sense_id(key))

    def most_similar(self, key: str | Iterable[str] | Array, topn: int = 10) -> list[Any]:
        """The keys and cosines of the senses that are nearest to a sense or a vector.

        Many keys, or a matrix, give such a list for each. That is much faster than a loop.
        """
        vectors = self.required_vectors()
        if topn < 0:
            raise InputError(f"topn must be 0 or more, not {topn}.")
        queries = [key] if isinstance(key, str) else list(key)
        if all(isinstance(query, str) for query in queries):
            found = vectors.nearest_others(list(map(self.sense_id, queries)), topn)
            is_single = isinstance(key, str)
        else:
            found = vectors.nearest_to(queries, topn)
            is_single = np.ndim(queries) == 1
        results = [[(self.catalogue.key(other), cosine) for other, cosine in others] for others in found]
        return results[0] if is_single else results

    def embed(self, texts: Iterable[str | None]) -> Array:
        """A unit vector for each text, from the vectors of its words' senses; zeros if it has no known word."""
        vectors = self.required_vectors()
        pieces = list(map(vectors.of_texts, self._tag_batches(texts, None, with_fit=False)))
        return np.concatenate([np.zeros((0, vectors.size), np.float32), *pieces])

    def required_vectors(self) -> SenseVectors:
        if self.vectors is None:
            raise InputError("A tagger has no sense vectors. Use a model from `build` or `fit-lexicon`.")
        return self.vectors

    def word_id(self, word: str) -> int:
        return self.finder.known_headword(word)

    def sense_id(self, key: str) -> int:
        return self.catalogue.find(key, self.finder)

    def _tag_batches(
        self, texts: Iterable[str | None], words: Iterable[str] | None, with_fit: bool = True
    ) -> Iterator[TagArrays]:
        if isinstance(words, str):
            raise InputError(f"Pass a list of words, such as [{words!r}].")
        wanted = None if words is None else self.wanted(list(map(self.word_id, words)))
        for batch in _in_batches(texts):
            yield self.tag_arrays(list(map(self.unwrapped, batch)), wanted, with_fit)

    def _places_by_key(self, headword: int, parts: int) -> dict[str, int]:
        """The senses that may be those parts of speech, each with its place among all the word's senses."""
        first = int(self.catalogue.offsets[headword])
        return {self.catalogue.key(sense): sense - first for sense in self.catalogue.of_word_as(headword, parts)}


def _by_key(chances: list[float], places: dict[str, int]) -> dict[str, float]:
    return {key: min(chances[place], 1.0) for key, place in places.items()}  # rounding can pass 1


def _in_batches(texts: Iterable[str | None]) -> Iterator[list[str]]:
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
