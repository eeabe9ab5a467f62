"""The stage that reads the input and tokenises it, once. Each part numbers its own words."""

import zlib
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wsd_spark import storage
from wsd_spark.arrays import Array, offsets_of
from wsd_spark.config.settings import Settings
from wsd_spark.corpus.inputs import InputPlan, Part, read_part
from wsd_spark.corpus.tally import Tally
from wsd_spark.pipeline.runtime.exchange import Bucket, join_buckets, read_bucket, write_buckets
from wsd_spark.pipeline.runtime.work import Stage, Work, digest
from wsd_spark.text.batch import Batch
from wsd_spark.text.indexer import growing_indexer
from wsd_spark.text.marks import Stream
from wsd_spark.text.pieces import Pieces, digest_pieces, hashes_of
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import pack_words

_DOCUMENTS = pa.schema([(name, pa.large_string()) for name in ("id", "title", "text")])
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
        results = work.map("Reading", partial(_read, stage, settings, n_buckets), list(enumerate(plan.parts)))
        tally = Tally()
        for part_tally, _ in results:
            tally.add(part_tally)
        tally.check(settings.input)
        parts = {name: part for _, stored in results for name, part in stored.items()}
        return {
            "parts": list(parts),
            "buckets": n_buckets,
            "tokens": sum(n_tokens for n_tokens, _ in parts.values()),
            "digest": digest(parts, n_buckets, tokeniser),
            "tally": tally.to_json(),
        }

    labels = [span.label for part in plan.parts for span in part.spans]
    return work.stage("text", [stamps, labels, settings.input, tokeniser], run)


def part_file(text: Stage, kind: str, part: int) -> str:
    return text.file(kind, text.result["parts"][part])


def _read(stage: Stage, settings: Settings, n_buckets: int, task: tuple[int, Part]) -> tuple[Tally, dict[str, _Stored]]:
    """A file that cannot be split is stored as several parts, so that no task ever holds all of it."""
    tally = Tally()
    sizes: dict[str, _Stored] = {}
    batches = read_part(task[1], settings.input, tally)
    for first in batches:
        name = f"{task[0]}.{len(sizes)}"
        sizes[name] = _store(stage, name, chain([first], batches), settings, n_buckets)
    return tally, sizes


def _store(stage: Stage, name: str, batches: Iterator[pa.RecordBatch], settings: Settings, n_buckets: int) -> _Stored:
    """Take a part's worth of the batches."""
    checksum = 0
    size = 0
    packed = []
    indexer, ids = growing_indexer(Tokeniser.of(settings))
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with (
        storage.open_write(stage.file("documents", name)) as file,
        pa.ipc.new_file(file, _DOCUMENTS, options=options) as documents,
    ):
        for batch in batches:
            documents.write_batch(batch.cast(_DOCUMENTS))
            checksum = _checksum(batch["text"], checksum)
            packed.append(_pack(indexer.index(batch["text"].to_pylist())))
            size += batch.nbytes
            if size > 2 * settings.input.part_bytes:
                break
    arrays = join_buckets(packed)
    words = list(ids)
    arrays["documents"] = offsets_of(arrays["documents"])
    write_buckets(stage.file("tokens", name), [{**arrays, "words": pack_words(words)}])
    counts = np.bincount(arrays["tokens"] + 1, minlength=1 + len(words))[1:]
    hashes = hashes_of(words)
    write_buckets(stage.file("counts", name), counts_by_word(words, hashes, counts, n_buckets))
    pieces = digest_pieces(Stream(arrays["tokens"], arrays["marks"]), hashes)
    write_buckets(stage.file("pieces", name), _by_digest(pieces, n_buckets))
    return _Stored(int(counts.sum()), checksum)


def _checksum(texts: pa.Array, so_far: int) -> int:
    _, bounds, content = texts.buffers()
    offsets = np.frombuffer(bounds, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return zlib.crc32(content[offsets[0] : offsets[-1]], zlib.crc32(np.diff(offsets).data, so_far))


def _pack(batch: Batch) -> Bucket:
    return {
        "tokens": batch.tokens,
        "marks": batch.marks,
        "starts": batch.starts.astype(np.int32),
        "lengths": np.minimum(batch.stops - batch.starts, _LONGEST_TOKEN).astype(np.uint8),
        "documents": np.diff(batch.offsets),
    }


def counts_by_word(words: list[str], hashes: Array, counts: Array, n_buckets: int) -> Iterator[Bucket]:
    buckets = hashes % np.uint64(n_buckets)
    for bucket in range(n_buckets):
        chosen = np.flatnonzero(buckets == bucket)
        yield {"words": pack_words([words[index] for index in chosen.tolist()]), "counts": counts[chosen]}


def _by_digest(pieces: Pieces, n_buckets: int) -> Iterator[Bucket]:
    buckets = pieces.digests % np.uint64(n_buckets)
    for bucket in range(n_buckets):
        chosen = np.flatnonzero(buckets == bucket)
        yield {name: column[chosen] for name, column in pieces._asdict().items()}


def stored_texts(text: Stage, part: int) -> Iterator[pa.Array]:
    """The texts of a part's documents, a batch at a time."""
    with storage.open_mapped(part_file(text, "documents", part)) as file:
        reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
        for batch in range(reader.num_record_batches):
            yield reader.get_batch(batch)["text"]


def stored_batches(text: Stage, part: int) -> Iterator[tuple[int, Batch]]:
    """A part's documents with their tokens, in its own ids. Each batch comes with the number of its first document."""
    stored = read_bucket(part_file(text, "tokens", part))
    first = 0
    for texts in stored_texts(text, part):
        offsets = stored["documents"][first : first + len(texts) + 1]
        own = {name: stored[name][offsets[0] : offsets[-1]] for name in ("tokens", "starts", "lengths", "marks")}
        stops = own["starts"] + own["lengths"]
        yield first, Batch(texts.to_pylist(), own["tokens"], offsets - offsets[0], own["starts"], stops, own["marks"])
        first += len(texts)
