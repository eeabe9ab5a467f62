"""The stage that finds each sense's nearest senses and fetches its example sentences."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners, unit
from wsd_spark.model.layout import N_NEIGHBOURS
from wsd_spark.pipeline.counting import Corpus
from wsd_spark.pipeline.exchange import join_buckets, read_bucket, write_buckets
from wsd_spark.pipeline.reading import stored_texts
from wsd_spark.pipeline.work import Stage, Work
from wsd_spark.senses.neighbours import nearest_of_other_words
from wsd_spark.text.sentences import sentence_at

_SENSES_PER_TASK = 25_000


def describe_senses(work: Work, corpus: Corpus, senses: Stage, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """`arrays`, with neighbours added and the places of examples replaced by their text."""
    places = {name: arrays.get(f"example_{name}") for name in ("documents", "starts", "lengths")}
    starts = range(0, len(arrays["priors"]), _SENSES_PER_TASK)
    order = np.argsort(arrays.get("example_documents", []), kind="stable")

    def run(stage: Stage) -> None:
        words = owners(arrays["sense_offsets"])
        counts = arrays["priors"] * corpus.vocabulary.counts[words]
        write_buckets(stage.file("senses"), [{"directions": unit(arrays["vectors"]), "words": words, "counts": counts}])
        tasks = [partial(_find_neighbours, stage, start) for start in starts]
        if len(order):
            wanted = {name: arrays[f"example_{name}"][order] for name in places}
            bounds = pairwise(np.searchsorted(wanted["documents"] >> 32, range(len(corpus.parts) + 1)))
            write_buckets(stage.file("wanted"), ({k: v[a:b] for k, v in wanted.items()} for a, b in bounds))
            tasks += [partial(_fetch_sentences, stage, corpus.text, part) for part in corpus.parts]
        work.map("Describing senses", partial.__call__, tasks)

    stage = work.stage("descriptions", [senses], run)
    result = {name: array for name, array in arrays.items() if name.removeprefix("example_") not in places}
    result |= join_buckets(read_bucket(stage.file("neighbours", start)) for start in starts)
    return result | (_example_arrays(stage, corpus, order) if len(order) else {})


def _find_neighbours(stage: Stage, start: int) -> None:
    queries = slice(start, start + _SENSES_PER_TASK)
    neighbours = nearest_of_other_words(queries, N_NEIGHBOURS, **read_bucket(stage.file("senses")))
    write_buckets(stage.file("neighbours", start), [{"neighbours": neighbours}])


def _fetch_sentences(stage: Stage, text: Stage, part: int) -> None:
    wanted = read_bucket(stage.file("wanted"), part)
    documents, starts = wanted["documents"] & 0xFFFFFFFF, wanted["starts"].tolist()
    sentences, offsets, first = [], [], 0
    for batch in stored_texts(text, part):
        rows = range(*np.searchsorted(documents, [first, first + len(batch)]))
        used, places = np.unique(documents[rows.start : rows.stop] - first, return_inverse=True)
        texts = batch.take(used).to_pylist()
        for row, place, length in zip(rows, places.tolist(), wanted["lengths"][rows].tolist(), strict=True):
            sentence, offset = sentence_at(texts[place], starts[row], starts[row] + length)
            sentences.append(sentence.encode())
            offsets.append(offset)
        first += len(batch)
    spans = np.stack([offsets, offsets + wanted["lengths"].astype(int)], axis=1).astype(np.int16)
    lengths = np.array([len(sentence) for sentence in sentences], np.int64)
    content = np.frombuffer(b"".join(sentences), np.uint8)
    write_buckets(stage.file("sentences", part), [{"text": content, "lengths": lengths, "spans": spans}])


def _example_arrays(stage: Stage, corpus: Corpus, order: Array) -> dict[str, Array]:
    found, back = join_buckets(read_bucket(stage.file("sentences", part)) for part in corpus.parts), np.argsort(order)
    content, offsets, lengths = found["text"].tobytes(), offsets_of(found["lengths"]), found["lengths"][back]
    pieces = map(content.__getitem__, map(slice, offsets[back].tolist(), offsets[back + 1].tolist()))
    return {
        "example_text": np.frombuffer(b"".join(pieces), np.uint8),
        "example_text_offsets": offsets_of(lengths),
        "example_spans": found["spans"][back],
    }
