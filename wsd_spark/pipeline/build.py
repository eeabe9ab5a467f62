"""A whole build, from input files to a published model."""

import time
from contextlib import ExitStack, suppress
from itertools import compress
from typing import Any

from wsd_spark import __version__, locations
from wsd_spark.config.settings import Settings
from wsd_spark.corpus.inputs import divide
from wsd_spark.corpus.tally import Tally
from wsd_spark.edits.applying import stale_edits, with_edits
from wsd_spark.edits.record import Edits
from wsd_spark.errors import InputError
from wsd_spark.evaluation.gate import check_scores, stored_scores
from wsd_spark.methods.table import METHODS
from wsd_spark.methods.unused import unused_settings
from wsd_spark.model.manifest import BuildRecord, CorpusRecord
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents
from wsd_spark.opening import model_of
from wsd_spark.outputs.destination import Destination
from wsd_spark.outputs.staging import Staging
from wsd_spark.pipeline.forecast import forecast
from wsd_spark.pipeline.incumbent import Incumbent
from wsd_spark.pipeline.request import BuildRequest, Sources
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.runtime.sizing import check_fit, needs_of, with_encoder
from wsd_spark.pipeline.runtime.work import WORK, Stage, Work, check_shared, work_folder
from wsd_spark.pipeline.runtime.workers import Workers
from wsd_spark.pipeline.stages.assemble import assemble_model, score_model
from wsd_spark.pipeline.stages.centroids import CENTROIDS, switch_centroids
from wsd_spark.pipeline.stages.count import Corpus, count_words
from wsd_spark.pipeline.stages.encode import encode_sample
from wsd_spark.pipeline.stages.fetch import fetch_and_list
from wsd_spark.pipeline.stages.induce import induce_senses
from wsd_spark.pipeline.stages.inherit import inherit
from wsd_spark.pipeline.stages.learn import LearningStages
from wsd_spark.pipeline.stages.read import read_corpus
from wsd_spark.pipeline.stages.repeats import find_repeats, n_tokens_to_learn_from
from wsd_spark.pipeline.stages.sample import may_split, plan_sample, sample_sizes
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.versions import publishing
from wsd_spark.versions.collapse import check_collapse
from wsd_spark.versions.lineage import Lineage, named_lineage

_UNKNOWN_SHOWN = 20


def build(request: BuildRequest, workers: Workers, progress: Progress) -> dict[str, Any]:
    """Run the stages that are not done yet. Returns the run's summary, which is also left in the work directory."""
    start = time.time()
    run = _Run(request, workers, progress)
    summary, work = run.summary, run.work
    if request.other_previous:
        named_lineage(request.other_previous, request.out)  # a mistake in it then leaves no work directory behind
    with work.exclusively():
        try:
            summary["status"] = run.to_end()
        except BaseException as error:
            summary["error"] = str(error) or "Interrupted."
            raise
        finally:
            summary["seconds"] = {**work.seconds, "total": round(time.time() - start, 2)}
            work.record(summary, start)
    return summary


def dry_run(request: BuildRequest, workers: Workers, progress: Progress) -> dict[str, Any]:
    """A forecast of the build. Nothing is written, except that URLs and an encoder are fetched for it."""
    return _Run(request, workers, progress).forecast()


class _Run:
    def __init__(self, request: BuildRequest, workers: Workers, progress: Progress) -> None:
        """Find the input, and check every place that will be written to."""
        out = locations.absolute(request.out)
        self._note = progress.note
        self.summary: dict[str, Any] = {"status": "failed", "out": out}
        self.work = Work(work_folder(out, request.work_dir), workers, progress)
        request.checked_destination([])  # before anything is downloaded
        request.check_apart(self.work.uri)
        for key, reason in unused_settings(request.settings).items():
            self._note(f"The setting {key} has no effect {reason}.")
        plan = divide(fetch_and_list(request.inputs, self.work, out), request.settings.input)
        self._request = request.with_language(plan)
        self.sources = Sources(self._request, plan, progress.note)
        self._out = request.checked_destination(self.sources.files)
        Destination(self.work.uri, self.sources.files, None, "--work-dir").check_folder(WORK)
        self._centroids = self._centroids_staging()

    def _centroids_staging(self) -> Staging | None:
        if not (folder := self._request.settings.ice.write_centroids):
            return None
        if any(locations.is_inside(folder, location) for location in self._request.inputs):
            raise InputError(f"The next run would read the centroids, as {folder} is inside the input. Move it.")
        if locations.is_inside(self._out.uri, folder) or locations.is_inside(self.work.uri, folder):
            raise InputError(f"--out and --work-dir cannot lie in {folder}. Give ice.write_centroids its own folder.")
        return Staging(Destination(folder, self.sources.files, self._request.force, "ice.write_centroids"), CENTROIDS)

    def forecast(self) -> dict[str, Any]:
        return forecast(self.sources, self._request.settings, self.work)

    def to_end(self) -> str:
        """Returns the run's status."""
        incumbent = Incumbent(self._request)
        if incumbent.has_same_files(self.sources):
            return self._keep(incumbent, "unchanged")
        text = read_corpus(self.work, self.sources.plan, self.sources.stamps, self._request.settings)
        recipe = self.sources.recipe(text)
        if incumbent.has_same_text(recipe):
            self.work.discard_others(text)
            return self._keep(incumbent, "unchanged")
        lineage = incumbent.lineage(recipe)
        if incumbent.has_rejected(recipe, lineage):
            self.work.discard_others(text)
            return self._keep(incumbent, "rejected")
        with ExitStack() as claims:
            if self._centroids:
                check_shared(claims.enter_context(self._centroids.claimed()).root, self.work.workers)
            return self._run_stages(text, incumbent, lineage)

    def _keep(self, incumbent: Incumbent, status: str) -> str:
        publishing.tidy(self._out.uri)
        self.summary["version"] = incumbent.version
        return status

    def _run_stages(self, text: Stage, incumbent: Incumbent, lineage: Lineage | None) -> str:
        work, until = self.work, self._request.until
        repeats = find_repeats(work, text, self._request.settings)
        settings = self._derived_settings(n_tokens_to_learn_from(text, repeats))
        corpus = self._count(text, repeats, settings)
        if until == "vocabulary":
            return "stopped"
        baselines = incumbent.baselines()
        for baseline in [] if self._request.force else baselines:
            check_collapse(baseline, corpus.n_tokens, corpus.vocabulary)
        pretrained = self.sources.pretrained
        needs = needs_of(corpus.vocabulary.counts, settings)
        n_states = sample_sizes(corpus, settings)[may_split(corpus.vocabulary, settings)].sum()
        check_fit(with_encoder(needs, pretrained, n_states), work)
        previous = inherit(work, lineage, self._request.settings, pretrained) if lineage else None
        learning = LearningStages(work, corpus, self.sources, previous)
        learnt = METHODS[settings.method].learn(learning, settings)
        if until == "training":
            return "stopped"
        windows = plan_sample(work, corpus, settings)
        if until == "windows":
            return "stopped"
        states = encode_sample(work, corpus, windows, pretrained, settings) if pretrained else None
        centroids = self._centroids.folder if self._centroids else ""
        senses = induce_senses(work, corpus, learnt, windows, settings, previous, centroids=centroids, states=states)
        if not until:
            contents = assemble_model(work, corpus, learnt, senses, settings, lineage)
            contents = pretrained.added_to(contents) if pretrained else contents
            contents = self._edited(contents, lineage.edits if lineage else {})
            contents = contents.noting(build=self._record(corpus, settings, lineage, learning.curve))
            self._publish(self._scored(contents, corpus, windows), baselines, incumbent)
        if self._centroids:
            switch_centroids(self._centroids, senses.result, self.summary.get("version"))
        if until:
            return "stopped"
        self._tidy()
        return "published"

    def _derived_settings(self, n_tokens: int) -> Settings:
        training = self._request.settings.training
        replicas = training.replicas
        if "replicas" not in training.model_fields_set:
            replicas = self.work.remember("replicas", lambda: self.work.workers.slots)
        return self.sources.derived_settings(n_tokens, replicas)

    def _count(self, text: Stage, repeats: Stage, settings: Settings) -> Corpus:
        n_files = len(self.sources.plan.files)
        given = self.sources.given_vectors
        self._note("\n".join([f"Files read: {n_files:,}", *Tally.from_json(text.result["tally"]).lines()]))
        corpus = count_words(self.work, text, repeats, settings, given.words if given else None)
        n_repeated = sum(repeats.result)
        counted = {
            "tokens": corpus.n_tokens,
            "known_tokens": corpus.words.result["tokens"],
            "repeated_tokens": n_repeated,
        }
        self.summary["corpus"] = {"files": n_files, **text.result["tally"], **counted}
        self._note(f"Tokens: {corpus.n_tokens:,}, with a vocabulary of {len(corpus.vocabulary):,} words")
        if n_repeated:
            self._note(f"Repeated text, which counts once: {n_repeated:,} tokens ({n_repeated / corpus.n_tokens:.1%})")
        self._note_unknown("vocabulary.terms", settings.vocabulary.terms, corpus, Tokeniser.of(settings))
        self._note_unknown("senses.words", settings.senses.words, corpus, Tokeniser.of(settings))
        return corpus

    def _note_unknown(self, key: str, named: list[str], corpus: Corpus, tokeniser: Tokeniser) -> None:
        if unknown := list(compress(named, corpus.vocabulary.find_all(tokeniser.spellings(named)) < 0)):
            more = f" and {len(unknown) - _UNKNOWN_SHOWN:,} more" if len(unknown) > _UNKNOWN_SHOWN else ""
            self._note(f"Not in the vocabulary, though in {key}: {', '.join(unknown[:_UNKNOWN_SHOWN])}{more}")

    def _record(
        self, corpus: Corpus, settings: Settings, lineage: Lineage | None, curve: list[dict[str, float]]
    ) -> BuildRecord:
        read = self.summary["corpus"]
        return BuildRecord(
            settings=settings.model_dump(mode="json"),
            corpus=CorpusRecord(**{name: read[name] for name in CorpusRecord._fields if name != "examples"}),
            curve=curve,
            previous=lineage.version if lineage else None,
            fingerprint=self.sources.fingerprint(corpus.n_tokens),
            recipe=self.sources.recipe(corpus.text),
            release=__version__,
            first=lineage.previous.manifest.family if lineage else "",
        )

    def _edited(self, contents: Contents, edits: Edits) -> Contents:
        if not edits:
            return contents
        unedited = model_of(contents)
        self.summary["stale_edits"] = list(stale_edits(unedited, edits))
        self._note(f"Words whose edits are applied again: {len(edits):,}")
        for line in self.summary["stale_edits"]:
            self._note(f"An edit no longer applies. {line}")
        return with_edits(unedited, edits)

    def _scored(self, contents: Contents, corpus: Corpus, windows: Stage) -> Model:
        results = score_model(self.work, model_of(contents), self.sources.datasets, corpus, windows)
        for result in results:
            lacking = f", with {len(result.missing):,} words missing" if result.missing else ""
            self._note(f"{result.name}: {result.headline_metric} {result.headline:.3f}{lacking}")
        scores = stored_scores(results)
        model = model_of(contents.noting(evaluation=scores))
        self.summary["words"] = len(model)
        self.summary["senses"] = len(model.catalogue)
        self.summary["evaluation"] = [score._asdict() for score in scores]
        return model

    def _publish(self, model: Model, baselines: list[Model], incumbent: Incumbent) -> None:
        settings = self._request.settings
        if settings.publishing.max_drop is not None:
            for obstacle in check_scores(model, baselines, self.sources.datasets, settings, self._request.force):
                self._note(obstacle)
        version = publishing.publish(model.contents, self._out, settings.publishing.keep_versions, incumbent.version)
        self.summary["version"] = locations.name(version)

    def _tidy(self) -> None:
        with suppress(OSError):  # the model is live, and the next build tidies up too
            self.work.discard_unused()
        if not self._request.settings.senses.examples:
            self._note(f"The model quotes no text. {self.work.uri} holds the corpus: keep it private, or delete it.")
