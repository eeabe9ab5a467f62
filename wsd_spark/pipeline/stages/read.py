"""The stage that reads the input and tokenises it, once. Each part numbers its own words."""

from codecs import iterdecode
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from zlib_ng import zlib_ng as zlib

from wsd_spark import storage
from wsd_spark.arrays import BOUNDARY, Array, offsets_of
from wsd_spark.config.settings import Settings
from wsd_spark.corpus.inputs import InputPlan, Part, read_part
from wsd_spark.corpus.readers.batches import content_of
from wsd_spark.corpus.tally import Tally
from wsd_spark.pipeline.runtime.buckets import read_file, write_file
from wsd_spark.pipeline.runtime.work import Stage, Work, digest
from wsd_spark.pipeline.stages.documents import in_shares, is_oversized, read_documents, write_documents
from wsd_spark.text.batch import Batch
from wsd_spark.text.indexer import LONG_TEXT, Indexer, growing_indexer, slices_of
from wsd_spark.text.marks import Stream
from wsd_spark.text.pieces import digest_pieces, hashes_of
from wsd_spark.text.sentences import shown_with
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import pack_words

_BYTES_PER_BUCKET = 10**9  # of text, for each task that adds up counts
_LONGEST_TOKEN = np.iinfo(np.uint8).max


class _Stored(NamedTuple):
    n_tokens: int
    checksum: int


def read_corpus(work: Work, plan: InputPlan, stamps: object, settings: Settings) -> Stage:
    """The result's `digest` is of the text itself, so files that were only touched or copied give the same one."""

    tokeniser = Tokeniser.of(settings).to_json()

    def run(stage: Stage) -> dict[str, Any]:
        n_buckets = sum(part.size for part in plan.parts) // _BYTES_PER_BUCKET + 1
        results = work.map("Reading", partial(_read, stage, settings), list(enumerate(plan.parts)))
        tally = Tally()
        for part_tally, _ in results:
            tally.add(part_tally)
        tally.check(settings.input)
        parts = {name: part for _, stored in results for name, part in stored.items()}
        if left := [name for name, part in parts.items() if part is None]:
            parts |= zip(left, work.map("Tokenising", partial(_tokenise_stored, stage, settings), left), strict=True)
        return {
            "parts": list(parts),
            "buckets": n_buckets,
            "tokens": sum(part.n_tokens for part in parts.values() if part),
            "digest": digest(parts, n_buckets, tokeniser),
            "tally": tally.to_json(),
        }

    labels = [span.label for part in plan.parts for span in part.spans]
    return work.stage("text", [stamps, labels, settings.input, tokeniser], run)


def part_file(text: Stage, kind: str, part: int) -> str:
    return text.file(kind, text.result["parts"][part])


def _read(stage: Stage, settings: Settings, task: tuple[int, Part]) -> tuple[Tally, dict[str, _Stored | None]]:
    """A file that cannot be split is stored as several parts. If it is large, other tasks tokenise them."""
    number, part = task
    tally = Tally()
    stored: dict[str, _Stored | None] = {}
    for share in in_shares(read_part(part, settings.input, tally), settings.input):
        name = f"{number}.{len(stored)}"
        batches = list(share)
        write_documents(stage.file("documents", name), batches)
        stored[name] = None if is_oversized(part, settings.input) else _tokenise(stage, settings, name, batches)
    return tally, stored


def _tokenise_stored(stage: Stage, settings: Settings, name: str) -> _Stored:
    return _tokenise(stage, settings, name, read_documents(stage.file("documents", name)))


def _tokenise(stage: Stage, settings: Settings, name: str, batches: Iterable[pa.RecordBatch]) -> _Stored:
    checksum = 0
    packed = []
    indexer, ids = growing_indexer(Tokeniser.of(settings))
    for batch in batches:
        checksum = _checksum(batch["text"], checksum)
        packed.append(_indexed(indexer, batch))
    arrays = {name: _end_to_end([bucket.pop(name) for bucket in packed]) for name in list(packed[0])}
    arrays["documents"] = offsets_of(arrays["documents"])
    arrays["holed"] = np.flatnonzero(arrays.pop("is_holed"))
    words = pack_words(list(ids))
    counts = np.zeros(len(ids) + 1, np.int64)
    np.add.at(counts, arrays["tokens"], 1)
    counts = counts[:BOUNDARY]
    hashes = hashes_of(list(ids))
    files = {
        stage.file("tokens", name): {**arrays, "words": words},
        stage.file("counts", name): {"words": words, "hashes": hashes, "counts": counts},
        stage.file("pieces", name): digest_pieces(Stream(arrays["tokens"], arrays["marks"]), hashes)._asdict(),
    }
    storage.concurrently(lambda uri: write_file(uri, files[uri]), list(files))
    return _Stored(int(counts.sum()), checksum)


def _checksum(texts: pa.Array, so_far: int) -> int:
    offsets, content = content_of(texts)
    return zlib.crc32(content.data, zlib.crc32(np.diff(offsets).data, so_far))


def _indexed(indexer: Indexer, documents: pa.RecordBatch) -> dict[str, Array]:
    offsets, content = content_of(documents["text"])
    if len(content) > LONG_TEXT and not len(documents["holes"].flatten()):  # as one string, it could take 4 times that
        texts = (iterdecode(map(bytes, slices_of(content.data[a:b])), "utf-8") for a, b in pairwise(offsets))
        batch = indexer.index_slices(texts, len(content) + len(documents))
    else:
        batch = indexer.index(documents["text"].to_pylist())
    is_holed = _in_holed_sentences(batch, documents["holes"])
    lengths = np.subtract(batch.stops, batch.starts, out=batch.stops)
    return {
        "tokens": batch.tokens,
        "marks": batch.marks,
        "starts": batch.starts.astype(np.int32, copy=False),
        "lengths": np.minimum(lengths, _LONGEST_TOKEN, out=lengths).astype(np.uint8),
        "documents": np.diff(batch.offsets),
        "is_holed": is_holed,
    }


def _end_to_end(arrays: list[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _in_holed_sentences(batch: Batch, holes: pa.Array) -> Array:
    """Whether each token's sentence has lost a template."""
    is_holed = np.zeros(len(batch.tokens), bool)
    for document, hole in zip(holes.value_parent_indices().to_pylist(), holes.flatten().to_pylist(), strict=True):
        own = slice(batch.offsets[document], batch.offsets[document + 1])
        first, end = batch.starts[own].searchsorted(shown_with(batch.texts[document], hole))
        is_holed[own][first:end] = True
    return is_holed


def stored_texts(text: Stage, part: int) -> Iterator[pa.Array]:
    """The texts of a part's documents, a batch at a time."""
    return (batch["text"] for batch in read_documents(part_file(text, "documents", part)))


def stored_batches(text: Stage, part: int) -> Iterator[tuple[int, Batch]]:
    """A part's documents with their tokens, in its own ids. Each batch comes with the number of its first document."""
    stored = read_file(part_file(text, "tokens", part))
    first = 0
    for texts in stored_texts(text, part):
        offsets = stored["documents"][first : first + len(texts) + 1]
        own = {name: stored[name][offsets[0] : offsets[-1]] for name in ("tokens", "starts", "lengths", "marks")}
        stops = own["starts"] + own["lengths"]
        yield first, Batch(texts.to_pylist(), own["tokens"], offsets - offsets[0], own["starts"], stops, own["marks"])
        first += len(texts)
