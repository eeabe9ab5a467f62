"""Tagging parts: each task reads its own text and writes its own files, a batch at a time."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa

from wsd_spark import locations, storage
from wsd_spark.arrays import Array
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.carried import Carried
from wsd_spark.corpus.inputs import Part, read_part
from wsd_spark.corpus.tally import Tally
from wsd_spark.model.results import TagArrays
from wsd_spark.outputs.staging import Staging, files_in
from wsd_spark.pipeline.runtime.work import Work, check_shared
from wsd_spark.pipeline.stages.documents import in_shares, is_oversized, read_documents, write_documents
from wsd_spark.tagged.lines import write_inline, write_jsonl
from wsd_spark.tagged.parquet import MAX_GROUPS, files_named, write_parquet
from wsd_spark.tagged.selection import Selection, selector_for
from wsd_spark.tagged.sources import Stamps, TaggedPart

_LINE_WRITERS = {"jsonl": write_jsonl, "inline": write_inline}
_EXTENSIONS = {"parquet": "parquet", "jsonl": "jsonl", "inline": "txt"}


class Job(NamedTuple):
    """What all the tasks share."""

    selection: Selection
    settings: InputSettings
    format: str
    carried: Carried
    index_ids: Array | None


class Share(NamedTuple):
    """Some documents of a file that cannot be split, which one task has read so that many can tag them."""

    number: int
    uri: str
    tally: Tally  # the first share has the whole file's


class Task(NamedTuple):
    number: int
    part: Part
    inputs: Stamps
    receipt: str
    """Written when the part is finished. Its name is a fingerprint of all that the part's files depend on."""
    share: Share | None = None


def tag_parts(job: Job, tasks: list[Task], staging: Staging, work: Work) -> list[TaggedPart]:
    """Those that an earlier attempt has finished are not tagged again."""
    check_shared(staging.root, work.workers)
    shares = locations.join(staging.root, "shares")
    try:
        tasks = _spread(job, tasks, shares, work)
        done = _finished(tasks, staging)
        if done:
            work.progress.note(f"Resuming with {len(done):,} of {len(tasks):,} parts done.")
        if left := [task for task in tasks if task.receipt not in done]:
            results = work.map("Tagging", partial(_tag_part, job, staging.folder), left)
            done |= zip([task.receipt for task in left], results, strict=True)
    finally:
        with suppress(OSError):  # the next run writes over them
            storage.delete(shares)
    return [done[task.receipt] for task in tasks]


def _spread(job: Job, tasks: list[Task], folder: str, work: Work) -> list[Task]:
    large = [task for task in tasks if is_oversized(task.part, job.settings)]
    results = work.map("Reading large files", partial(_share_out, job, folder), large) if large else []
    shared = {task.number: own for task, own in zip(large, results, strict=True)}
    return [one for task in tasks for one in shared.get(task.number) or [task]]


def _share_out(job: Job, folder: str, task: Task) -> list[Task]:
    tally = Tally()
    tasks = []
    for number, batches in enumerate(in_shares(read_part(task.part, job.settings, tally, job.carried), job.settings)):
        share = Share(number, locations.join(folder, f"{task.number}-{number}"), Tally() if number else tally)
        write_documents(share.uri, batches)
        tasks.append(task._replace(receipt=f"{task.receipt}-{number}", share=share))
    return tasks


def _finished(tasks: list[Task], staging: Staging) -> dict[str, TaggedPart]:
    found = [entry.uri for entry in storage.entries(locations.join(staging.root, "receipts"))]
    wanted = sorted({task.receipt for task in tasks}.intersection(found))
    parts = map(TaggedPart.from_json, storage.concurrently(storage.read_json, wanted))
    written = files_in(staging.folder).items()
    done = {uri: part for uri, part in zip(wanted, parts, strict=True) if part.sizes.items() <= written}
    storage.concurrently(storage.delete, [uri for uri in found if uri not in done])  # their files will be written over
    return done


def _tag_part(job: Job, out: str, task: Task) -> TaggedPart:
    write = _LINE_WRITERS.get(job.format) or partial(write_parquet, index_ids=job.index_ids)
    selector = selector_for(job.selection)
    share = task.share
    tally = share.tally if share else Tally()
    stem = f"part-{task.number:05}-" + (f"{share.number:05}" if share else "")
    files: list[str] = []
    n_tags = 0

    def tagged() -> Iterator[tuple[pa.RecordBatch, TagArrays]]:
        nonlocal n_tags
        for documents in read_documents(share.uri) if share else read_part(task.part, job.settings, tally, job.carried):
            tags = selector.tag(documents["text"].to_pylist())
            n_tags += len(tags.senses)
            yield documents, tags

    batches = tagged()
    for first in batches:  # a file has a limited number of row groups
        files.append(f"{stem}{len(files):04}.{_EXTENSIONS[job.format]}")
        write(out, files[-1], chain([first], islice(batches, MAX_GROUPS - 1)), selector)
    written = [file for name in files for file in files_named(name)] if job.format == "parquet" else files
    entries = storage.concurrently(storage.stat, [locations.join(out, file) for file in written])
    sizes = {file: entry.size for file, entry in zip(written, entries, strict=True) if entry}
    part = TaggedPart(task.number, task.inputs, job.selection.name, files, sizes, n_tags, tally)
    storage.write_json(task.receipt, part.to_json(), durable=True)
    return part
