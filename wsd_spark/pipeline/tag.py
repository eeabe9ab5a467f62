"""Tagging a corpus, or the files of it that a folder of tags still lacks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wsd_spark import locations
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.download import is_url
from wsd_spark.corpus.inputs import Part, divide
from wsd_spark.corpus.listing import Listing
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError
from wsd_spark.model.folder import model_files
from wsd_spark.model.manifest import Kind
from wsd_spark.model.model import Model
from wsd_spark.outputs.destination import Destination
from wsd_spark.outputs.staging import Staging
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.runtime.work import Work, fingerprint, work_folder
from wsd_spark.pipeline.runtime.workers import Workers
from wsd_spark.pipeline.stages.fetch import fetch_and_list
from wsd_spark.pipeline.tagging.parts import Job, Task, tag_parts
from wsd_spark.pipeline.tagging.survey import survey
from wsd_spark.tagged import folder, lines, parquet
from wsd_spark.tagged.appending import Earlier, earlier_tags
from wsd_spark.tagged.reading import Summary
from wsd_spark.tagged.selection import Selection, Selector
from wsd_spark.tagged.sources import Sources, Stamps, TaggedPart, stamps_of


@dataclass(frozen=True)
class TagRequest:
    selection: Selection
    inputs: Sequence[str]
    out: str
    settings: InputSettings
    format: str = "parquet"
    work_dir: str | None = None  # made only if there is something to download
    force: bool = False
    append: bool = False
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.keep and self.format == "inline":
            raise InputError("Inline text has no place for --keep. Use --format parquet or jsonl.")
        taken = {*(parquet.COLUMNS if self.format == "parquet" else lines.KEYS)}
        for name in self.keep:
            if name.casefold() in taken:  # Spark ignores case
                raise InputError(f"The tags already have a column {name!r}. Leave out that --keep, and join on the id.")
            taken.add(name.casefold())


class Outcome(NamedTuple):
    summary: Summary  # which the finished folder holds too
    written: list[TaggedPart]  # by this run


def tag_corpus(request: TagRequest, workers: Workers, progress: Progress) -> Outcome:
    out = Destination(request.out, force=request.force)
    selector = Selector(request.selection)
    out.check_folder(folder.TAGS)
    selector.model.contents.verify()
    if request.format == "inline":
        _ = selector.inline_keys  # which may be refused
    downloads = work_folder(out.uri, request.work_dir) if any(map(is_url, request.inputs)) else f"{out.uri}.work"
    work = Work(downloads, workers, progress)
    listing = fetch_and_list(request.inputs, work, out.uri)
    inputs = [*(file.uri for file in listing.files), *model_files(request.selection.version)]
    with Staging(out._replace(inputs=inputs), folder.TAGS).claimed() as staging:
        earlier = earlier_tags(out.uri) if request.append and folder.TAGS.is_marked(out.uri) else None
        return _Tagging(request, selector, staging, work, earlier).tag(listing)


class _Tagging(NamedTuple):
    request: TagRequest
    selector: Selector
    staging: Staging
    work: Work
    earlier: Earlier | None

    def tag(self, listing: Listing) -> Outcome:
        request, staging, earlier = self.request, self.staging, self.earlier
        stamps = stamps_of(listing.files)
        if earlier:
            earlier.check(self._summary([]), request.force)
        staying = earlier.sources.still_true(stamps) if earlier else []
        tagged = {uri for part in staying for uri in part.inputs}
        files = [file for file in listing.files if locations.real(file.uri) not in tagged]
        run = fingerprint(request.selection, request.format, request.keep, request.settings, stamps, listing.base)
        if not files or (staging.completed == run and not request.append):
            return Outcome(folder.read_summary(locations.absolute(request.out)), [])
        if earlier and (rewritten := earlier.sources.folder_with_other_files(stamps)):
            self.work.progress.note(f"{rewritten} has new files in place of tagged ones. The tags of both are kept.")
        parts = divide(listing._replace(files=files), request.settings).parts
        if sum(part.size for part in parts) <= _bytes_for_one_process(self.selector.model):
            self.work.workers.spare_spark()
        carried = earlier.sources.carried if earlier else survey(self.work, parts, request.settings, request.keep)
        senses, index_ids = parquet.senses_table(self.selector), None
        if earlier and request.format == "parquet":
            senses, index_ids = earlier.senses_with(senses)
        job = Job(request.selection, request.settings, request.format, carried, index_ids)
        written = tag_parts(job, self._tasks(job, parts, stamps), staging, self.work)
        self._check(written, len(files))
        sources = Sources([*staying, *written], carried)
        sources.write(staging.folder)
        names = [folder.SOURCES, *_files_of(written)]
        if request.format == "parquet":
            names += parquet.write_senses(staging.folder, senses, self.selector)
        summary = self._summary(sources.parts)
        staging.switch(names, summary, run, _files_of(staying))
        return Outcome(summary, written)

    def _tasks(self, job: Job, parts: list[Part], stamps: Stamps) -> list[Task]:
        """Parts are numbered on from all the earlier ones, so that no file is written over before the switch."""
        first = 1 + max(part.number for part in self.earlier.sources.parts) if self.earlier else 0
        reading = job.settings.model_dump(exclude={"max_bad_share"})
        columns = str(job.carried.id_type), list(map(str, job.carried.kept))
        shared = fingerprint(job.selection, job.format, reading, columns, self.earlier and self.earlier.summary)
        tasks = []
        for number, part in enumerate(parts, first):
            inputs = {uri: stamps[uri] for uri in (locations.real(span.uri) for span in part.spans)}
            spans = [(span.uri, span.label, span.start, span.stop) for span in part.spans]
            name = fingerprint(shared, number, inputs, spans)
            tasks.append(Task(number, part, inputs, locations.join(self.staging.root, "receipts", name)))
        return tasks

    def _check(self, written: list[TaggedPart], n_files: int) -> None:
        tally = tally_of(written)
        self.work.progress.note("\n".join([f"Files read: {n_files:,}", *tally.lines()]))
        tally.check(self.request.settings)
        if not tally.documents and not self.earlier:
            raise InputError(
                f"There is no text in {', '.join(self.request.inputs[:3])}. Check the input and its settings."
            )

    def _summary(self, parts: list[TaggedPart]) -> Summary:
        selection, model = self.request.selection, self.selector.model
        return {
            "layout": folder.FORMAT,
            "format": self.request.format,
            "model": model.manifest.version,
            "models": list(dict.fromkeys(part.model for part in parts if part.n_tags)),
            "family": model.manifest.family,
            "tokeniser": model.tokeniser.to_json(),
            "words": sorted(model.catalogue.headwords.words[word] for word in selection.headwords),
            "min_probability": selection.min_probability,
            "min_fit": selection.min_fit,
            "keep": sorted(self.request.keep),
            "corpus": tally_of(parts).to_json(),
            "tags": sum(part.n_tags for part in parts),
            "files": [name for part in parts for name in part.files],
        }


def _bytes_for_one_process(model: Model) -> int:
    """About as much text as it tags while a JVM starts."""
    if model.manifest.encoder:
        return 10_000
    return 1_000_000 if model.manifest.kind == Kind.tagger else 20_000_000


def _files_of(parts: Iterable[TaggedPart]) -> list[str]:
    return [name for part in parts for name in part.sizes]


def tally_of(parts: Iterable[TaggedPart]) -> Tally:
    tally = Tally()
    for part in parts:
        tally.add(part.tally)
    return tally
