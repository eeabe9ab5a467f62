"""What the tagger reads: a stream of words and punctuation, cut into batches around the targets."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, offsets_of, owners
from wsd_spark.text.batch import Batch
from wsd_spark.text.tokeniser import LINE_ENDS

# A stream's first ids. The vocabulary's words follow them.
EDGE, UNKNOWN, PLACEHOLDER, FULL_STOP = range(4)
_MARKS = {EDGE: LINE_ENDS, FULL_STOP: ".!?。"}
_MARKS |= dict(enumerate([",", ";", ":", "([", ")]", '"`“”«»', "'’", "-–—", "$£€", "%"], FULL_STOP + 1))
N_RESERVED = max(_MARKS) + 1


class Contexts(NamedTuple):
    """Targets in a stream of ids. Each spans `firsts[i]` to `lasts[i]`, both included."""

    stream: Array
    firsts: Array
    lasts: Array
    sentences: Array  # for each target, the positions of the marks before and after its sentence
    paragraphs: Array

    def take(self, chosen: Array) -> "Contexts":
        return Contexts(self.stream, *(column[chosen] for column in self[1:]))


class Choices(NamedTuple):
    """For each target, the run of output rows that are its word's senses."""

    starts: Array
    sizes: Array

    def take(self, chosen: Array) -> "Choices":
        return Choices(self.starts[chosen], self.sizes[chosen])


class Side(NamedTuple):
    """Runs of ids that lead towards targets. Targets whose runs start at the same token share one."""

    runs: Array
    rows: Array
    steps: Array  # with `rows`, the last token before each target


def contexts_of(batch: Batch, n_words: int, firsts: Array, lasts: Array) -> Contexts:
    """`firsts` and `lasts` are places in the batch, whose ids from `n_words` up are unknown words."""
    origins = (offsets_of([len(text) + 1 for text in batch.texts]) + 1)[owners(batch.offsets)]
    starts, stops = batch.starts + origins, batch.stops + origins
    by_character = _marks_between("\n".join(["", *batch.texts, ""]), starts, stops)
    is_word = batch.tokens != BOUNDARY
    words = batch.tokens[is_word]
    by_character[starts[is_word]] = np.where(words < n_words, words + N_RESERVED, UNKNOWN)
    kept = np.flatnonzero(by_character >= 0)
    stream = by_character[kept]
    firsts, lasts = np.searchsorted(kept, [starts[firsts], starts[lasts]])
    sentences = _enclosing(np.flatnonzero((stream == EDGE) | (stream == FULL_STOP)), firsts, lasts)
    paragraphs = _enclosing(np.flatnonzero(stream == EDGE), firsts, lasts)
    return Contexts(stream, firsts, lasts, sentences, paragraphs)


def _marks_between(text: str, starts: Array, stops: Array) -> Array:
    """For each character: its id if it is a mark outside the tokens, and else -1."""
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    ids = _mark_ids().take(characters, mode="clip")
    marks = np.flatnonzero(ids >= 0)
    stop_of_latest_token = np.append(0, stops)[np.searchsorted(starts, marks, "right")]
    ids[marks[marks < stop_of_latest_token]] = -1
    return ids


def _mark_ids() -> Array:
    ids = np.full(max(map(ord, "".join(_MARKS.values()))) + 2, -1, np.int32)
    for number, marks in _MARKS.items():
        ids[list(map(ord, marks))] = number
    return ids


def _enclosing(breaks: Array, firsts: Array, lasts: Array) -> Array:
    return np.stack([breaks[np.searchsorted(breaks, firsts) - 1], breaks[np.searchsorted(breaks, lasts)]], axis=1)


def sides_of(contexts: Contexts, window: int) -> tuple[Side, Side]:
    stream, firsts, lasts, sentences, _ = contexts
    left, right = np.maximum(sentences[:, 0], firsts - window), np.minimum(sentences[:, 1], lasts + window)
    return _side(stream, left, firsts - left, 1), _side(stream, right, right - lasts, -1)


def _side(stream: Array, starts: Array, lengths: Array, direction: int) -> Side:
    distinct, rows = np.unique(starts, return_inverse=True)
    return Side(stream.take(distinct[:, None] + direction * np.arange(lengths.max()), mode="clip"), rows, lengths - 1)


def surroundings(contexts: Contexts, reach: int) -> Array:
    """A row of the `reach` ids before each target and the `reach` after it, with edges beyond its paragraph."""
    steps = np.arange(1, reach + 1)
    places = np.hstack([contexts.firsts[:, None] - steps[::-1], contexts.lasts[:, None] + steps])
    return contexts.stream[places.clip(contexts.paragraphs[:, :1], contexts.paragraphs[:, 1:])]


def batches_by_length(contexts: Contexts, size: int, random: np.random.Generator | None = None) -> list[Array]:
    """Targets in sentences of like length, so that little is padding. `random` varies the company and the order."""
    starts, sentence_of = np.unique(contexts.sentences[:, 0], return_inverse=True)
    lengths = np.diff(contexts.sentences)[:, 0] * (random.uniform(0.7, 1.3, len(starts))[sentence_of] if random else 1)
    order = np.lexsort([sentence_of, lengths])
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[index] for index in random.permutation(len(batches))] if random else batches


def count_context(contexts: Contexts, window: int, topic_window: int) -> Array:
    """How many known words each target's answer rests on."""
    stream, firsts, lasts, sentences, paragraphs = contexts
    before = offsets_of(stream >= N_RESERVED)
    in_sentence = sentences.clip((firsts - window)[:, None], (lasts + window)[:, None])
    in_paragraph = paragraphs.clip((firsts - topic_window)[:, None], (lasts + topic_window)[:, None])
    starts = np.minimum(in_sentence[:, 0], in_paragraph[:, 0])
    ends = np.maximum(in_sentence[:, 1], in_paragraph[:, 1])
    return before[firsts] - before[starts] + before[ends + 1] - before[lasts + 1]
