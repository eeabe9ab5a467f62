"""Tagging a corpus: each task reads a part of the input and writes its own files, a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa

from wsd_spark import storage
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.download import is_url
from wsd_spark.corpus.inputs import InputPlan, Part, read_part
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError
from wsd_spark.model.folder import model_files
from wsd_spark.model.results import TagArrays
from wsd_spark.outputs.destination import Destination
from wsd_spark.outputs.staging import Staging, files_in
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.runtime.work import Work, check_shared, fingerprint, work_folder
from wsd_spark.pipeline.runtime.workers import Workers
from wsd_spark.pipeline.stages.fetch import fetch_and_plan
from wsd_spark.tagged import folder
from wsd_spark.tagged.lines import write_inline, write_jsonl
from wsd_spark.tagged.parquet import MAX_GROUPS, files_named, write_parquet, write_senses
from wsd_spark.tagged.selection import Selection, Selector, selector_for

_WRITERS = {"parquet": (write_parquet, "parquet"), "jsonl": (write_jsonl, "jsonl"), "inline": (write_inline, "txt")}


@dataclass(frozen=True)
class TagRequest:
    selection: Selection
    inputs: Sequence[str]
    out: str
    settings: InputSettings
    format: str = "parquet"
    work_dir: str | None = None  # made only if there is something to download
    force: bool = False


class _Task(NamedTuple):
    number: int
    part: Part
    receipt: str
    """Written when the part is finished. Its name is a fingerprint of all that the part's files depend on."""


class _Done(NamedTuple):
    files: list[str]
    sizes: dict[str, int]  # of those and of their companions
    n_tags: int
    tally: Tally


def tag_corpus(request: TagRequest, workers: Workers, progress: Progress) -> dict[str, Any]:
    """Returns the summary that the finished folder holds too."""
    out = Destination(request.out, force=request.force)
    selector = Selector(request.selection)
    out.check_folder(folder.TAGS)
    selector.model.contents.verify()
    if request.format == "inline":
        _ = selector.inline_keys  # which may be refused
    downloads = work_folder(out.uri, request.work_dir) if any(map(is_url, request.inputs)) else f"{out.uri}.work"
    work = Work(downloads, workers, progress)
    plan = fetch_and_plan(request.inputs, request.settings, work, out.uri)
    inputs = [*(file.uri for file in plan.files), *model_files(request.selection.version)]
    with Staging(out._replace(inputs=inputs), folder.TAGS).claimed() as staging:
        tasks = _tasks(request, plan, staging)
        run = fingerprint([task.receipt for task in tasks])
        if staging.completed == run:
            return folder.read_summary(out.uri)
        results = _finish(request, tasks, staging, work)
        tally = Tally()
        for result in results:
            tally.add(result.tally)
        progress.note("\n".join([f"Files read: {len(plan.files):,}", *tally.lines()]))
        tally.check(request.settings)
        if not tally.documents:
            raise InputError(f"There is no text in {', '.join(request.inputs[:3])}. Check the input and its settings.")
        files = [file for result in results for file in result.sizes]
        if request.format == "parquet":
            files += write_senses(staging.folder, selector)
        summary = _summary(request, selector, results, tally)
        staging.switch(files, summary, run)
    return summary


def _tasks(request: TagRequest, plan: InputPlan, staging: Staging) -> list[_Task]:
    stamps = {stamp[0].uri: stamp for stamp in storage.stamps(plan.files)}
    reading = request.settings.model_dump(exclude={"max_bad_share"})
    tasks = []
    for number, part in enumerate(plan.parts):
        spans = [(stamps[span.uri], span.label, span.start, span.stop) for span in part.spans]
        name = fingerprint(request.selection, request.format, reading, number, spans)
        tasks.append(_Task(number, part, storage.join(staging.root, "receipts", name)))
    return tasks


def _finish(request: TagRequest, tasks: list[_Task], staging: Staging, work: Work) -> list[_Done]:
    """Tag the parts that no earlier attempt has."""
    wanted = {task.receipt for task in tasks}
    written = files_in(staging.folder)
    done = {}
    for entry in storage.entries(storage.join(staging.root, "receipts")):
        found = _read_receipt(entry.uri) if entry.uri in wanted else None
        if found and found.sizes.items() <= written.items():
            done[entry.uri] = found
        else:  # its files are about to be written over
            storage.delete(entry.uri)
    if done:
        work.progress.note(f"Resuming with {len(done):,} of {len(tasks):,} parts done.")
    if left := [task for task in tasks if task.receipt not in done]:
        check_shared(staging.root, work.workers)
        tag = partial(_tag_part, request.selection, request.settings, request.format, staging.folder)
        done |= zip([task.receipt for task in left], work.map("Tagging", tag, left), strict=True)
    return [done[task.receipt] for task in tasks]


def _read_receipt(uri: str) -> _Done:
    files, sizes, n_tags, tally = storage.read_json(uri)
    return _Done(files, sizes, n_tags, Tally.from_json(tally))


def _summary(request: TagRequest, selector: Selector, results: list[_Done], tally: Tally) -> dict[str, Any]:
    return {
        "layout": folder.FORMAT,
        "format": request.format,
        "model": selector.model.manifest.version,
        "tokeniser": selector.model.tokeniser.to_json(),
        "words": [selector.model.catalogue.headwords.words[word] for word in request.selection.headwords],
        "min_probability": request.selection.min_probability,
        "min_fit": request.selection.min_fit,
        "corpus": tally.to_json(),
        "tags": sum(result.n_tags for result in results),
        "files": [name for result in results for name in result.files],
    }


def _tag_part(selection: Selection, settings: InputSettings, kind: str, out: str, task: _Task) -> _Done:
    write, extension = _WRITERS[kind]
    selector = selector_for(selection)
    tally = Tally()
    files: list[str] = []
    n_tags = 0

    def tagged() -> Iterator[tuple[pa.RecordBatch, TagArrays]]:
        nonlocal n_tags
        for documents in read_part(task.part, settings, tally, located=True):
            tags = selector.tag(documents["text"])
            n_tags += len(tags.senses)
            yield documents, tags

    batches = tagged()
    for first in batches:  # a part that could not be split becomes several files
        files.append(f"part-{task.number:05}-{len(files):04}.{extension}")
        write(out, files[-1], chain([first], islice(batches, MAX_GROUPS - 1)), selector)
    written = [file for name in files for file in files_named(name)] if kind == "parquet" else files
    sizes = {file: entry.size for file in written if (entry := storage.stat(storage.join(out, file)))}
    storage.write_json(task.receipt, [files, sizes, n_tags, tally.to_json()], durable=True)
    return _Done(files, sizes, n_tags, tally)
