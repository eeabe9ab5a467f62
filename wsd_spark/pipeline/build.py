"""A whole build, from input files to a published model."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wsd_spark import __version__, storage
from wsd_spark.config.derived import derive
from wsd_spark.config.settings import Settings
from wsd_spark.config.unused import unused_settings
from wsd_spark.errors import DamagedModelError, InputError
from wsd_spark.evaluation import pseudowords
from wsd_spark.evaluation.datasets import read_datasets
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.evaluation.gate import check_scores, stored_scores
from wsd_spark.evaluation.sets import Dataset
from wsd_spark.model.folder import model_files, read_pointer, version_uri
from wsd_spark.model.kinds import model_of, open_model
from wsd_spark.model.layout import assemble
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents, read_manifest
from wsd_spark.model.word2vec import read_word2vec
from wsd_spark.outputs.destination import Destination
from wsd_spark.outputs.staging import Staging
from wsd_spark.pipeline.centroids import CENTROIDS, has_centroids, switch_centroids
from wsd_spark.pipeline.counting import Corpus, count_words
from wsd_spark.pipeline.describing import describe_senses
from wsd_spark.pipeline.fetching import fetch_and_plan
from wsd_spark.pipeline.inducing import induce_senses, read_senses
from wsd_spark.pipeline.inheriting import inherit
from wsd_spark.pipeline.learning import GivenVectors, learn_vectors
from wsd_spark.pipeline.methods import make_inducer
from wsd_spark.pipeline.progress import Progress
from wsd_spark.pipeline.reading import read_corpus
from wsd_spark.pipeline.sizing import check_fit, estimate, needs_of
from wsd_spark.pipeline.windows import read_held_out_tests, sample_windows
from wsd_spark.pipeline.work import WORK, Stage, Work, check_shared, digest, fingerprint, work_folder
from wsd_spark.pipeline.workers import Workers
from wsd_spark.senses.mixtures import mixtures_in
from wsd_spark.text.inputs import InputPlan
from wsd_spark.text.tally import Tally
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.versions import publishing
from wsd_spark.versions.collapse import check_collapse
from wsd_spark.versions.lineage import Lineage, named_lineage, own_lineage
from wsd_spark.versions.publishing import Maker
from wsd_spark.versions.retired import retired_arrays

_ANY_CLUSTER = 0
"""In place of a number of replicas, so that the same command has the same recipe wherever it runs."""


@dataclass(frozen=True)
class Request:
    inputs: Sequence[str]
    out: str
    settings: Settings
    work_dir: str | None = None
    previous: str | None = None
    until: str | None = None
    """Stop after this stage, and publish nothing."""
    fresh: bool = False
    force: bool = False

    @property
    def rebuilds_named_model(self) -> bool:
        """Whether `--previous` names the folder that is published to."""
        return self.previous is not None and storage.path_within(self.previous, self.out) == ""


def build(request: Request, workers: Workers, progress: Progress) -> dict[str, Any]:
    """Run the stages that are not done yet. Returns the run's summary, which is also left in the work directory."""
    start = time.time()
    run = _prepare(request, workers, progress)
    summary, work = run.summary, run.work
    if request.previous and not request.rebuilds_named_model:
        named_lineage(request.previous)  # a mistake in it then leaves no work directory behind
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


def dry_run(request: Request, workers: Workers, progress: Progress) -> dict[str, Any]:
    """A forecast of the build. Nothing is written, except that URLs are downloaded."""
    run = _prepare(request, workers, progress)
    return estimate(run.plan, request.settings, run.work, run.given_vectors)


def _prepare(request: Request, workers: Workers, progress: Progress) -> "_Run":
    out, settings = storage.absolute(request.out), request.settings
    if request.fresh and request.previous:
        raise InputError("--fresh numbers senses anew, and --previous keeps their numbers. Give only one.")
    if request.until == "centroids" and not settings.ice.write_centroids:
        raise InputError("Say where the centroids go, with --set ice.write_centroids=FOLDER.")
    work = Work(work_folder(out, request.work_dir), workers, progress)
    _check_destination(request, [])
    if storage.is_inside(work.uri, out) or storage.is_inside(out, work.uri):
        raise InputError("--work-dir and --out cannot lie inside each other. Give them separate folders.")
    for key, reason in unused_settings(settings).items():
        progress.note(f"The setting {key} has no effect {reason}.")
    return _Run(request, work, fetch_and_plan(request.inputs, settings.input, work, out))


def _check_destination(request: Request, inputs: Sequence[str]) -> Destination:
    out = Destination(request.out, inputs, request.force)
    maker = Maker.trial if request.settings.pseudowords.pairs else Maker.build
    publishing.check_destination(out, maker, takes_over_import=request.rebuilds_named_model)
    return out


class _Run:
    def __init__(self, request: Request, work: Work, plan: InputPlan) -> None:
        self.work, self.plan = work, plan
        self.summary: dict[str, Any] = {"status": "failed", "out": storage.absolute(request.out)}
        self._request, self._settings, self._note = request, request.settings, work.progress.note
        self._tokeniser = Tokeniser(**self._settings.tokens.model_dump())
        self._datasets: list[Dataset] = [s for path in self._settings.publishing.evaluate for s in read_datasets(path)]
        self._stamps = storage.stamps(plan.files)
        self._vectors_stamp = storage.stamps(self._vectors_files())
        inputs = [file.uri for file, _ in [*self._stamps, *self._vectors_stamp]] + self._settings.publishing.evaluate
        if request.previous and not storage.is_inside(request.previous, request.out):
            inputs += model_files(request.previous)
        self._out = _check_destination(request, inputs)
        Destination(work.uri, inputs, None, "--work-dir").check_folder(WORK)
        self._centroids = self._centroids_staging(inputs)

    def _vectors_files(self) -> list[storage.Entry]:
        if not (vectors := self._settings.ice.vectors):
            return []
        if (entry := storage.stat(storage.absolute(vectors))) is None or entry.is_folder:
            raise InputError(f"The file in ice.vectors, {vectors}, does not exist.")
        return [entry]

    def _centroids_staging(self, inputs: list[str]) -> Staging | None:
        if not (folder := self._settings.ice.write_centroids):
            return None
        if any(storage.is_inside(folder, location) for location in self._request.inputs):
            raise InputError(f"The next run would read the centroids, as {folder} is inside the input. Move it.")
        others = [*inputs, self._out.uri, self.work.uri]
        return Staging(Destination(folder, others, self._request.force, "ice.write_centroids"), CENTROIDS)

    @cached_property
    def given_vectors(self) -> GivenVectors | None:
        vectors = self._settings.ice.vectors
        return GivenVectors(*read_word2vec(vectors, self._tokeniser)) if vectors else None

    def to_end(self) -> str:
        request, work = self._request, self.work
        self._held = publishing.history(self._out.uri)
        made = self._made()
        if made and made["fingerprint"] == self._fingerprint(made["corpus"]["tokens"]) and self._is_whole(made):
            return "unchanged"
        text = read_corpus(work, self.plan, self._stamps, self._settings)
        self._recipe = self._recipe_of(text)
        if made and made.get("recipe") == self._recipe and self._is_whole(made):
            work.discard_others(text)
            return "unchanged"
        repeats_first_build = bool(made and made.get("recipe") == self._recipe and made["previous"] is None)
        self._lineage = self._open_lineage(repeats_first_build)
        is_rejected = publishing.build_origin(self._recipe, self._lineage is None) in self._held.rejected
        if is_rejected and not request.force:
            work.discard_others(text)
            return "rejected"
        with ExitStack() as claims:
            if self._centroids:
                check_shared(claims.enter_context(self._centroids.claimed()).root, work.workers)
            return self._run_stages(text)

    def _made(self) -> dict[str, Any] | None:
        """How the current version was built, if that matters and can be read."""
        if self._request.until is None and self._held.versions:
            with suppress(DamagedModelError):
                return read_manifest(version_uri(self._out.uri, self._held.versions[0])).get("build")
        return None

    def _resolved(self, n_tokens: int) -> object:
        """Every setting, with this release's defaults."""
        return derive(self._request.settings, n_tokens, _ANY_CLUSTER)

    def _fingerprint(self, n_tokens: int) -> str:
        """Of all that a build depends on, with files known by their stamps, so that nothing need be read."""
        return fingerprint(self._stamps, self._vectors_stamp, self._datasets, self._resolved(n_tokens))

    def _recipe_of(self, text: Stage) -> str:
        """Likewise, but by content, and in any release."""
        vectors = self.given_vectors and self.given_vectors.digest
        return digest(text.result["digest"], vectors, self._datasets, self._resolved(text.result["tokens"]))

    def _is_whole(self, made: dict[str, Any]) -> bool:
        """Whether the current version, which has the right input and settings, is all that this run would give."""
        request, version, centroids = self._request, self._held.versions[0], self._settings.ice.write_centroids
        if made["release"] != __version__ or (request.fresh and made["previous"]):
            return False
        named = None if request.rebuilds_named_model else request.previous
        if named and named_lineage(named).version not in (made["previous"], version):
            return False
        if centroids and not has_centroids(centroids, version):
            return False
        try:
            if not read_pointer(self._out.uri).versions:
                return False
            open_model(self._out.uri).contents.verify()
        except DamagedModelError:
            return False
        publishing.tidy(self._out.uri)
        self.summary["version"] = version
        return True

    def _open_lineage(self, repeats_first_build: bool) -> Lineage | None:
        request = self._request
        if request.previous and not request.rebuilds_named_model:
            return named_lineage(request.previous)
        if request.fresh or (repeats_first_build and self._is_damaged()):  # the same numbers will come out again
            return None
        return own_lineage(self._out.uri, self._note)

    def _is_damaged(self) -> bool:
        try:
            open_model(version_uri(self._out.uri, self._held.versions[0])).contents.verify()
        except DamagedModelError:
            return True
        return False

    @cached_property
    def _baseline(self) -> Model | None:
        """The model that the new one must not fall far short of."""
        if self._lineage:
            return self._lineage.previous
        with suppress(DamagedModelError):
            lineage = own_lineage(self._out.uri, self._note)
            return lineage.previous if lineage else None
        return None

    def _run_stages(self, text: Stage) -> str:
        work, until = self.work, self._request.until
        corpus = self._count(text)
        if until == "vocabulary":
            return "stopped"
        if self._baseline and not self._request.force:
            check_collapse(self._baseline, text.result["tokens"], corpus.vocabulary)
        check_fit(needs_of(corpus.vocabulary.counts, self._settings), work, self._settings.training.replicas)
        previous = inherit(work, self._lineage, self._request.settings) if self._lineage else None
        vectors = learn_vectors(work, corpus, self._settings, self.given_vectors, previous)
        if until == "training":
            return "stopped"
        windows = sample_windows(work, corpus, self._settings)
        if until == "windows":
            return "stopped"
        centroids = self._centroids.folder if self._centroids else ""
        senses = induce_senses(work, corpus, vectors, windows, self._settings, previous, centroids=centroids)
        if not until:
            self._publish(self._assemble(corpus, vectors, senses), corpus, windows)
        if self._centroids:
            switch_centroids(self._centroids, senses.result, self.summary.get("version"))
        if until:
            return "stopped"
        with suppress(OSError):  # the model is live, and the next build tidies up too
            work.discard(windows)  # the largest stage, and quick to make again
            work.discard_unused()
        if not self._settings.senses.examples:
            self._note(f"The model quotes no text. {work.uri} holds the corpus: keep it private, or delete it.")
        return "published"

    def _count(self, text: Stage) -> Corpus:
        work, settings, plan, given = self.work, self._settings, self.plan, self.given_vectors
        replicas = settings.training.replicas
        if "replicas" not in settings.training.model_fields_set:
            replicas = work.remember("replicas", lambda: work.workers.slots)
        self._settings = derive(settings, text.result["tokens"], replicas, given.vectors.shape[1] if given else None)
        self._note("\n".join([f"Files read: {len(plan.files):,}", *Tally.from_json(text.result["tally"]).lines()]))
        corpus = count_words(work, text, self._settings, given.words if given else None)
        counted = {"tokens": text.result["tokens"], "known_tokens": corpus.words.result["tokens"]}
        self.summary["corpus"] = {"files": len(plan.files), **text.result["tally"], **counted}
        self._note(f"Tokens: {counted['tokens']:,}, with a vocabulary of {len(corpus.vocabulary):,} words")
        if unknown := [w for w in settings.senses.words if corpus.vocabulary.find(self._tokeniser.word(w)) < 0]:
            self._note(f"Not in the vocabulary, though in senses.words: {', '.join(unknown[:20])}")
        return corpus

    def _assemble(self, corpus: Corpus, vectors: Stage, senses: Stage) -> Contents:
        settings = self._settings
        arrays = describe_senses(self.work, corpus, senses, read_senses(senses))
        rule, mixtures = make_inducer(corpus, vectors, settings).rule, mixtures_in(arrays)
        model = assemble(settings.method, self._tokeniser, corpus.vocabulary, mixtures, arrays["vectors"], rule, arrays)
        if self._lineage:
            retired = retired_arrays(self._lineage.retired(model_of(model).catalogue))
            model = model._replace(arrays={**model.arrays, **retired})
        model.manifest["build"] = {
            "release": __version__,
            "fingerprint": self._fingerprint(corpus.text.result["tokens"]),
            "recipe": self._recipe,
            "previous": self._lineage.version if self._lineage else None,
            "settings": settings.model_dump(),
            # The examples of bad records quote the corpus, and name its files.
            "corpus": {name: count for name, count in self.summary["corpus"].items() if name != "examples"},
            "curve": vectors.result,
        }
        return model

    def _publish(self, contents: Contents, corpus: Corpus, windows: Stage) -> None:
        model, settings = model_of(contents), self._settings
        results = [evaluate(model, dataset) for dataset in self._datasets]
        if corpus.pairs:
            tests = read_held_out_tests(windows, corpus)
            targets = tests["windows"][:, settings.senses.window]
            answers = model.rule.infer_windows(model.checked_mixtures, tests["windows"], targets)
            results.append(pseudowords.score(corpus.pairs, tests["halves"], answers.best))
        scores = contents.manifest["evaluation"] = stored_scores(results)
        self.summary |= {"words": len(model), "senses": len(model.catalogue), "evaluation": scores}
        for result in results:
            lacking = f", with {len(result.missing):,} words missing" if result.missing else ""
            self._note(f"{result.name}: {result.headline_metric} {result.headline:.3f}{lacking}")
        if settings.publishing.max_drop is not None:
            self._pass_gate(model)
        version = publishing.publish(contents, self._out, settings.publishing.keep_versions, self._held.versions[:1])
        self.summary["version"] = storage.name(version)

    def _pass_gate(self, model: Model) -> None:
        if self._baseline is None:
            self._note("The gate could not compare the model with another, as there is none yet.")
            return
        for obstacle in check_scores(model, self._baseline, self._datasets, self._settings, self._request.force):
            self._note(obstacle)
