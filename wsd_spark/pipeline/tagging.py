"""Tagging a corpus: each task reads a part of the input and writes its own files, a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa

from wsd_spark import storage
from wsd_spark.config.input import InputSettings
from wsd_spark.errors import InputError
from wsd_spark.model.results import TagArrays
from wsd_spark.pipeline.fetching import fetch_and_plan
from wsd_spark.pipeline.progress import Progress
from wsd_spark.pipeline.work import Work, check_shared
from wsd_spark.pipeline.workers import Workers
from wsd_spark.tagged import folder
from wsd_spark.tagged.lines import check_inline, write_inline, write_jsonl
from wsd_spark.tagged.parquet import MAX_GROUPS, write_parquet, write_senses
from wsd_spark.tagged.selection import Selection, Tagger, tagger_for
from wsd_spark.text.inputs import Part, read_part
from wsd_spark.text.tally import Tally

_WRITERS = {"parquet": (write_parquet, "parquet"), "jsonl": (write_jsonl, "jsonl"), "inline": (write_inline, "txt")}


@dataclass(frozen=True)
class Request:
    selection: Selection
    inputs: Sequence[str]
    out: str
    settings: InputSettings
    format: str = "parquet"
    work_dir: str | None = None
    """Made only if there is something to download."""


class _Done(NamedTuple):
    files: list[str]
    n_tags: int
    tally: Tally


def tag_corpus(request: Request, workers: Workers, progress: Progress) -> dict[str, Any]:
    """Returns the summary that the finished folder holds too."""
    out, tagger = storage.absolute(request.out), Tagger(request.selection)
    folder.check_destination(out)
    tagger.model.contents.verify()
    if request.format == "inline":
        check_inline(tagger)
    work = Work(request.work_dir or f"{out}.work", workers, progress)
    plan = fetch_and_plan(request.inputs, request.settings, work, out)
    if any(storage.is_inside(file.uri, out) for file in plan.files):
        raise InputError(f"The input lies in {out}, which tagging would replace. Give --out another place.")
    with folder.claimed(out):
        check_shared(out, workers)
        folder.begin(out)
        task = partial(_tag_part, request.selection, request.settings, request.format, out)
        results, tally = work.map("Tagging", task, list(enumerate(plan.parts))), Tally()
        for result in results:
            tally.add(result.tally)
        progress.note("\n".join([f"Files read: {len(plan.files):,}", *tally.lines()]))
        tally.check(request.settings)
        if not tally.documents:
            raise InputError(f"There is no text in {', '.join(request.inputs[:3])}. Check the input and its settings.")
        if request.format == "parquet":
            write_senses(out, tagger)
        summary = _summary(request, tagger, results, tally)
        folder.finish(out, summary)
    return summary


def _summary(request: Request, tagger: Tagger, results: list[_Done], tally: Tally) -> dict[str, Any]:
    return {
        "format": request.format,
        "model": tagger.model.contents.manifest["version"],
        "tokeniser": asdict(tagger.model.tokeniser),
        "words": [tagger.model.catalogue.headwords.words[word] for word in request.selection.headwords],
        "min_probability": request.selection.min_probability,
        "corpus": tally.to_json(),
        "tags": sum(result.n_tags for result in results),
        "files": [name for result in results for name in result.files],
    }


def _tag_part(selection: Selection, settings: InputSettings, kind: str, out: str, task: tuple[int, Part]) -> _Done:
    (number, part), (write, extension) = task, _WRITERS[kind]
    tagger, tally, files, n_tags = tagger_for(selection), Tally(), list[str](), 0

    def tagged() -> Iterator[tuple[pa.RecordBatch, TagArrays]]:
        nonlocal n_tags
        for documents in read_part(part, settings, tally):
            tags = tagger.tag(documents["text"])
            n_tags += len(tags.senses)
            yield documents, tags

    batches = tagged()
    for first in batches:  # a part that could not be split becomes several files
        files.append(f"part-{number:05}-{len(files):04}.{extension}")
        write(out, files[-1], chain([first], islice(batches, MAX_GROUPS - 1)), tagger)
    return _Done(files, n_tags, tally)
