"""The stage that reads the input and tokenises it, once. Each part numbers its own words."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from wsd_spark import storage
from wsd_spark.arrays import Array, offsets_of
from wsd_spark.config.settings import Settings
from wsd_spark.pipeline.exchange import Bucket, join_buckets, write_buckets
from wsd_spark.pipeline.work import Stage, Work
from wsd_spark.text.encoder import Encoded, Encoder
from wsd_spark.text.inputs import InputPlan, Part, read_part
from wsd_spark.text.tally import Tally
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import pack_words

_DOCUMENTS = pa.schema([(name, pa.large_string()) for name in ("id", "title", "text")])
_PARTS_PER_BUCKET = 32


def read_corpus(work: Work, plan: InputPlan, settings: Settings) -> Stage:
    def run(stage: Stage) -> dict[str, Any]:
        n_buckets = -(-len(plan.parts) // _PARTS_PER_BUCKET)
        results = work.map("Reading", partial(_read, stage, settings, n_buckets), list(enumerate(plan.parts)))
        tally = Tally()
        for part_tally, _ in results:
            tally.add(part_tally)
        tally.check(settings.input)
        n_tokens = sum(n for _, n in results)
        return {"parts": len(plan.parts), "buckets": n_buckets, "tokens": n_tokens, "tally": tally.to_json()}

    return work.stage("text", [plan.files, settings.input, settings.tokens], run)


def _read(stage: Stage, settings: Settings, n_buckets: int, task: tuple[int, Part]) -> tuple[Tally, int]:
    number, part = task
    ids: dict[str, int] = defaultdict(count().__next__)
    encoder, tally = Encoder(Tokeniser(**settings.tokens.model_dump()), ids.__getitem__), Tally()
    pieces = [_pack(encoder.encode([]))]
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with (
        storage.open_write(stage.file("documents", number)) as file,
        pa.ipc.new_file(file, _DOCUMENTS, options=options) as documents,
    ):
        for batch in read_part(part, settings.input, tally):
            documents.write_batch(batch.cast(_DOCUMENTS))
            pieces.append(_pack(encoder.encode(batch["text"].to_pylist())))
    arrays, words = join_buckets(pieces), list(ids)
    arrays["documents"] = offsets_of(arrays["documents"])
    write_buckets(stage.file("tokens", number), [{**arrays, "words": pack_words(words)}])
    counts = np.bincount(arrays["tokens"] + 1, minlength=1)[1:]
    write_buckets(stage.file("counts", number), _by_word(words, counts, n_buckets))
    return tally, int(counts.sum())


def _pack(encoded: Encoded) -> Bucket:
    return {
        "tokens": encoded.tokens,
        "starts": encoded.starts.astype(np.int32),
        "lengths": np.minimum(encoded.stops - encoded.starts, 255).astype(np.uint8),
        "documents": np.diff(encoded.offsets),
    }


def _by_word(words: list[str], counts: Array, n_buckets: int) -> Iterator[Bucket]:
    buckets = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.int64, len(words)) % n_buckets
    for bucket in range(n_buckets):
        chosen = np.flatnonzero(buckets == bucket)
        yield {"words": pack_words([words[index] for index in chosen.tolist()]), "counts": counts[chosen]}


def stored_texts(text: Stage, part: int) -> Iterator[pa.Array]:
    """The texts of a part's documents, a batch at a time."""
    with storage.open_mapped(text.file("documents", part)) as file:
        reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
        for batch in range(reader.num_record_batches):
            yield reader.get_batch(batch)["text"]
