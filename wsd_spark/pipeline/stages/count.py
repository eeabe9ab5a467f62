"""The stage that adds up the parts' counts and chooses the vocabulary, and reading a part in that vocabulary's ids."""

from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark.arrays import BOUNDARY, Array, by_group, offsets_of, owners, places_in_runs
from wsd_spark.config.settings import Settings, VocabularySettings
from wsd_spark.errors import InputError
from wsd_spark.evaluation import pseudowords
from wsd_spark.model.layout import InflectionArrays, WordArrays
from wsd_spark.pipeline.runtime.buckets import Bucket, read_file, write_file
from wsd_spark.pipeline.runtime.work import Stage, Work
from wsd_spark.pipeline.runtime.workers import Gather
from wsd_spark.pipeline.stages.lemmas import Lemmas
from wsd_spark.pipeline.stages.repeats import first_copies, with_repeats
from wsd_spark.text.marks import Stream
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, ids_of, pack_words, unpack_words
from wsd_spark.training.sampling import derive_seed

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]{7}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
"""Runs that are too long to be one word."""
_MOST_UNSPACED = 0.25
_SHORT_PASSAGE = 1000  # documents that start within the same so many tokens are one passage
_LONG_PASSAGE = 4000  # a longer one is cut into equal shares
_BOOK = 25_000  # so long a document may be many run together, and is cut as finely as they would be
_DROPPED = BOUNDARY - 1


class Corpus(NamedTuple):
    text: Stage
    repeats: Stage
    words: Stage
    seed: int

    @property
    def parts(self) -> range:
        return range(len(self.text.result["parts"]))

    @property
    def n_tokens(self) -> int:
        """With repeats, and those that the vocabulary lacks."""
        return self.text.result["tokens"]

    @property
    def vocabulary(self) -> Vocabulary:
        return _load(self.words.file("vocabulary"))[0]

    @property
    def inflections(self) -> dict[str, Array]:
        arrays = read_file(self.words.file("vocabulary"))
        return {name: np.array(arrays[name]) for name in InflectionArrays.names() if name in arrays}

    @property
    def pairs(self) -> list[list[str]]:
        """The pairs of words that are conflated into pseudo-words."""
        return self.words.result["pairs"]


class PartTokens(NamedTuple):
    stored: Bucket
    stream: Stream
    sources: Array  # each token's position in the part's stored tokens, which include the words that were dropped
    documents: Array  # where each document starts in the stream, and where the last ends
    passages: Array
    """Likewise for passages, which have about one topic whether the text comes as sentences or as books."""
    withheld: Array  # whether each passage is kept out of the build, to test pseudo-words on


def count_words(
    work: Work, text: Stage, repeats: Stage, settings: Settings, allowed: Collection[str] | None = None
) -> Corpus:
    """`allowed` limits the vocabulary to the words that the user's own vectors cover.

    Repeats help a word into the vocabulary, so that it is tagged, but are not in its count.
    """

    def run(stage: Stage) -> dict[str, Any]:
        if not text.result["tokens"]:
            raise InputError("The input holds no words. `wsd-spark text` shows what is read from it.")
        lemmas = Lemmas.of(settings)
        lemmas.write(stage.file("lemmas"))
        results = work.regroup(
            "Counting",
            [partial(_by_word, text, repeats, part) for part in range(len(text.result["parts"]))],
            Gather(text.result["buckets"], partial(_count, stage.file("lemmas"), settings.vocabulary)),
        )
        if sum(unspaced for _, unspaced, _ in results) > _MOST_UNSPACED * sum(size for _, _, size in results):
            raise InputError(
                "This text has no spaces between its words, as in Chinese, Japanese or Thai.\n"
                "Segment it first (`wsd-spark text` prints it), then build with --set tokens.split=whitespace."
            )
        by_form = pa.concat_tables([table for table, _, _ in results])
        lemmas = lemmas.borne_out(by_form)
        stop_words = pa.array(Tokeniser.of(settings).spellings(settings.vocabulary.stop_words), pa.large_string())
        is_wanted = (pc.field("all") >= settings.vocabulary.min_count) & ~pc.field("word").isin(stop_words)
        table = lemmas.pooled(by_form).filter(is_wanted)
        if allowed is not None:
            table = table.filter(pc.is_in(table["word"], pa.array(list(allowed), pa.large_string())))
        table = _most_frequent(table, settings.vocabulary.max_size)
        _check_size(len(table), text.result["tokens"], settings, allowed is not None)
        vocabulary = Vocabulary(table["word"].to_pylist(), table["count"].to_numpy())
        vocabulary, pairs = pseudowords.conflate(vocabulary, settings.pseudowords)
        arrays = WordArrays.of(vocabulary) | lemmas.conflated(pairs).inflections(vocabulary, by_form)
        write_file(stage.file("vocabulary"), {**arrays, "pairs": pack_words(np.ravel(pairs).tolist())})
        return {"words": len(vocabulary), "tokens": int(vocabulary.counts.sum()), "pairs": pairs}

    inputs = [
        repeats,
        settings.vocabulary,
        [settings.language, settings.senses.words] if settings.vocabulary.lemmas else None,
        settings.pseudowords,
        None if allowed is None else sorted(allowed),
    ]
    return Corpus(text, repeats, work.stage("vocabulary", inputs, run), settings.seed)


def _by_word(text: Stage, repeats: Stage, part: int) -> Iterator[Bucket]:
    stored, repeated = with_repeats(text, "counts", repeats, part)
    words = unpack_words(stored["words"])
    firsts = np.array(stored["counts"])
    if repeated:
        firsts[repeated["ids"]] -= repeated["counts"]
    n_buckets = text.result["buckets"]
    for chosen in by_group(stored["hashes"] % np.uint64(n_buckets), n_buckets):
        lines = pack_words([*map(words.__getitem__, chosen.tolist()), ""])  # each ends, so that buckets can be joined
        yield {"words": lines, "count": firsts[chosen], "all": stored["counts"][chosen]}


def _count(lemmas: str, settings: VocabularySettings, _: int, bucket: Bucket) -> tuple[pa.Table, int, int]:
    """A bucket's candidates, its characters in runs that are too long to be words, and all its characters.

    The candidates are about `max_size` frequent words at most, and those that the lemmatiser knows. Each has its
    `count`, and that of `all` its copies.
    """
    table = _totals(bucket)
    counts = table["all"].to_numpy()
    sizes = pc.utf8_length(table["word"]).to_numpy() * counts
    unspaced = sizes[pc.match_substring_regex(table["word"], _UNSPACED).to_numpy()].sum()
    is_pooled = Lemmas.read(lemmas).knows(table["word"])
    frequent = table.filter(~is_pooled & (counts >= settings.min_count))
    frequent = _most_frequent(frequent, settings.max_size + len(settings.stop_words))
    return pa.concat_tables([frequent, table.filter(is_pooled)]), int(unspaced), int(sizes.sum())


def _totals(bucket: Bucket) -> pa.Table:
    ends = np.flatnonzero(bucket["words"] == ord("\n")) + 1
    lines = pa.LargeStringArray.from_buffers(len(ends), pa.py_buffer(np.append(0, ends)), pa.py_buffer(bucket["words"]))
    distinct = lines.dictionary_encode()  # four times as fast as `group_by`
    sums = {name: np.bincount(distinct.indices, bucket[name]).astype(np.int64) for name in ("count", "all")}
    return pa.table({"word": pc.utf8_rtrim(distinct.dictionary, "\n"), **sums})


def _most_frequent(table: pa.Table, limit: int) -> pa.Table:
    return table.take(pc.sort_indices(table, [("count", "descending"), ("word", "ascending")])[:limit])


def _check_size(n_words: int, n_tokens: int, settings: Settings, limited: bool) -> None:
    if n_words < 2:
        raise InputError(
            f"{'Only one word' if n_words else 'No word'}{' with a vector in ice.vectors' if limited else ''} occurs "
            f"{settings.vocabulary.min_count} times in {n_tokens:,} tokens, and a model needs two. "
            "Add text, or lower vocabulary.min_count."
        )


@lru_cache(1)
def _load(uri: str) -> tuple[Vocabulary, dict[str, int]]:
    """The vocabulary, and the id that each word of the text has in it."""
    arrays = read_file(uri)
    vocabulary = Vocabulary(unpack_words(arrays["words"]), np.array(arrays["counts"]))
    ids = ids_of(vocabulary.words)
    if inflections := InflectionArrays.within(arrays):
        ids.update(zip(unpack_words(inflections.forms), inflections.words.tolist(), strict=True))
    halves = unpack_words(arrays["pairs"])
    for pair in zip(halves[0::2], halves[1::2], strict=True):
        ids.update(dict.fromkeys(pair, ids[pseudowords.name(pair)]))
    return vocabulary, ids


def part_tokens(corpus: Corpus, part: int) -> PartTokens:
    stored, repeated = with_repeats(corpus.text, "tokens", corpus.repeats, part)
    _, ids = _load(corpus.words.file("vocabulary"))
    renumbered = np.array([*map(ids.get, unpack_words(stored["words"]), repeat(_DROPPED)), BOUNDARY], np.int32)
    firsts = first_copies(repeated, len(stored["tokens"]))
    tokens = renumbered.take(stored["tokens"].take(firsts), mode="wrap")
    is_known = tokens >= BOUNDARY
    sources = firsts[is_known]
    documents = np.searchsorted(sources, stored["documents"])
    passages = _passages(documents)
    draws = np.random.default_rng(derive_seed(0, "withheld", part)).random(len(passages) - 1)
    withheld = draws < (pseudowords.HELD_OUT if corpus.pairs else 0)
    stream = Stream(tokens, stored["marks"].take(firsts)).only(is_known)
    return PartTokens(stored, stream, sources, documents, passages, withheld)


def _passages(documents: Array) -> Array:
    is_first = np.diff(documents[:-1] // _SHORT_PASSAGE, prepend=-1) > 0
    joined = np.append(documents[:-1][is_first], documents[-1])
    lengths = np.diff(joined)
    n_shares = -(-lengths // np.where(lengths > _BOOK, _SHORT_PASSAGE, _LONG_PASSAGE))
    shares = offsets_of(n_shares)
    whole = owners(shares)
    return np.append(joined[whole] + lengths[whole] * places_in_runs(shares) // n_shares[whole], joined[-1])
