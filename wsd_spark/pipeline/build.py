"""A whole build, from input files to a published model."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wsd_spark import storage
from wsd_spark.config.derived import derive
from wsd_spark.config.settings import Settings
from wsd_spark.errors import InputError
from wsd_spark.evaluation import pseudowords
from wsd_spark.evaluation.datasets import read_datasets
from wsd_spark.evaluation.gate import check_scores, stored_scores
from wsd_spark.evaluation.sets import Dataset
from wsd_spark.model import folder
from wsd_spark.model.folder import Contents
from wsd_spark.model.kinds import model_of, open_model
from wsd_spark.model.layout import assemble
from wsd_spark.model.lineage import open_lineage, retired_arrays
from wsd_spark.model.model import Model
from wsd_spark.model.word2vec import read_word2vec
from wsd_spark.pipeline.counting import Corpus, count_words
from wsd_spark.pipeline.describing import describe_senses
from wsd_spark.pipeline.fetching import fetch_and_plan
from wsd_spark.pipeline.inducing import claim_centroids_folder, induce_senses, read_senses
from wsd_spark.pipeline.learning import GivenVectors, learn_vectors
from wsd_spark.pipeline.methods import make_inducer
from wsd_spark.pipeline.progress import Progress
from wsd_spark.pipeline.reading import read_corpus
from wsd_spark.pipeline.sizing import check_fit, estimate, needs_of
from wsd_spark.pipeline.windows import read_held_out_tests, sample_windows
from wsd_spark.pipeline.work import Stage, Work, check_visible, fingerprint
from wsd_spark.pipeline.workers import Workers
from wsd_spark.senses.mixtures import mixtures_in
from wsd_spark.text.inputs import InputPlan
from wsd_spark.text.tally import Tally
from wsd_spark.text.tokeniser import Tokeniser


@dataclass(frozen=True)
class Request:
    inputs: Sequence[str]
    out: str
    settings: Settings
    work_dir: str | None = None
    previous: str | None = None
    until: str | None = None
    """Stop after this stage, and publish nothing."""


def build(request: Request, workers: Workers, progress: Progress) -> dict[str, Any]:
    """Run the stages that are not done yet. Returns the run's summary, which is also left in the work directory."""
    start = time.time()
    work, plan = _prepare(request, workers, progress)
    summary: dict[str, Any] = {"status": "failed", "out": storage.absolute(request.out)}
    run = _Run(request, work, plan, summary)
    with work.exclusively():
        try:
            summary["status"] = run.to_end()
        except Exception as error:
            summary["error"] = str(error)
            raise
        finally:
            summary["seconds"] = {**work.seconds, "total": round(time.time() - start, 2)}
            work.record(summary, start)
    return summary


def dry_run(request: Request, workers: Workers, progress: Progress) -> dict[str, Any]:
    """A forecast of the build. Nothing is written, except that URLs are downloaded."""
    work, plan = _prepare(request, workers, progress)
    return estimate(plan, request.settings, work)


def _prepare(request: Request, workers: Workers, progress: Progress) -> tuple[Work, InputPlan]:
    out = storage.absolute(request.out)
    folder.check_destination(out)
    work = Work(request.work_dir or f"{out}.work", workers, progress)
    if storage.is_inside(work.uri, out) or storage.is_inside(out, work.uri):
        raise InputError("--work-dir and --out cannot lie inside each other. Give them separate folders.")
    if request.until == "centroids" and not request.settings.ice.write_centroids:
        raise InputError("Say where the centroids go, with --set ice.write_centroids=FOLDER.")
    return work, fetch_and_plan(request.inputs, request.settings.input, work, out)


class _Run:
    def __init__(self, request: Request, work: Work, plan: InputPlan, summary: dict[str, Any]) -> None:
        self._request, self._work, self._plan, self._summary = request, work, plan, summary
        self._settings, self._note = request.settings, work.progress.note
        self._tokeniser = Tokeniser(**self._settings.tokens.model_dump())
        self._datasets: list[Dataset] = [s for path in self._settings.publishing.evaluate for s in read_datasets(path)]
        self._lineage = self._open_lineage()
        vectors = self._settings.ice.vectors if self._settings.method == "ice" else ""
        self._vectors_file = storage.stat(storage.absolute(vectors)) if vectors else None
        if vectors and not self._vectors_file:
            raise InputError(f"The file in ice.vectors, {vectors}, does not exist.")
        self._fingerprint = fingerprint(plan.files, self._settings.model_dump(exclude_unset=True), self._vectors_file)

    def to_end(self) -> str:
        work, until = self._work, self._request.until
        if until is None and self._is_up_to_date():
            return "unchanged"
        given, lineage = self._read_given_vectors(), [model.contents.uri for model in self._lineage]
        for version in lineage[:1]:
            check_visible(version, version, work.workers)
        self._settings = claim_centroids_folder(work, self._settings)
        corpus = self._read(given)
        if until == "vocabulary":
            return "stopped"
        check_fit(needs_of(corpus.vocabulary.counts, self._settings), work, self._settings.training.replicas)
        vectors = learn_vectors(work, corpus, self._settings, given, lineage)
        if until == "training":
            return "stopped"
        windows = sample_windows(work, corpus, self._settings)
        if until == "windows":
            return "stopped"
        senses = induce_senses(work, corpus, vectors, windows, self._settings, lineage)
        if until:
            return "stopped"
        self._publish(self._assemble(corpus, vectors, senses), corpus, windows)
        work.discard(windows)  # the largest stage, and quick to make again
        work.discard_unused()
        return "published"

    @property
    def _previous(self) -> str | None:
        """The version that sense numbers are kept from."""
        return self._lineage[0].contents.manifest["version"] if self._lineage else None

    def _open_lineage(self) -> list[Model]:
        previous, out = self._request.previous, self._request.out
        if previous is None or (storage.absolute(previous) == storage.absolute(out) and not folder.has_model(out)):
            return []  # so that a scheduled command works on its first day too
        return open_lineage(previous, self._tokeniser)

    def _is_up_to_date(self) -> bool:
        try:
            current = open_model(self._request.out).contents
            current.verify()
        except InputError:
            return False
        made = current.manifest.get("build", {})
        if made.get("fingerprint") != self._fingerprint:
            return False
        self._summary["version"] = current.manifest["version"]
        return self._previous in (None, made["previous"], current.manifest["version"])

    def _read_given_vectors(self) -> GivenVectors | None:
        if self._vectors_file is None:
            return None
        return GivenVectors(self._vectors_file, *read_word2vec(self._vectors_file.uri, self._tokeniser))

    def _read(self, given: GivenVectors | None) -> Corpus:
        work, settings, plan = self._work, self._settings, self._plan
        text = read_corpus(work, plan, settings)
        replicas = settings.training.replicas
        if "replicas" not in settings.training.model_fields_set:
            replicas = work.remember("replicas", lambda: work.workers.slots)
        self._settings = derive(settings, text.result["tokens"], replicas, given.vectors.shape[1] if given else None)
        self._note("\n".join([f"Files read: {len(plan.files):,}", *Tally.from_json(text.result["tally"]).lines()]))
        corpus = count_words(work, text, self._settings, given.words if given else None)
        counted = {"tokens": text.result["tokens"], "known_tokens": corpus.words.result["tokens"]}
        self._summary["corpus"] = {"files": len(plan.files), **text.result["tally"], **counted}
        self._note(f"Tokens: {counted['tokens']:,}, with a vocabulary of {len(corpus.vocabulary):,} words")
        if unknown := [w for w in settings.senses.words if corpus.vocabulary.find(self._tokeniser.word(w)) < 0]:
            self._note(f"Not in the vocabulary, though in senses.words: {', '.join(unknown[:20])}")
        return corpus

    def _assemble(self, corpus: Corpus, vectors: Stage, senses: Stage) -> Contents:
        settings = self._settings
        arrays = describe_senses(self._work, corpus, senses, read_senses(senses))
        rule, mixtures = make_inducer(corpus, vectors, settings).rule, mixtures_in(arrays)
        model = assemble(settings.method, self._tokeniser, corpus.vocabulary, mixtures, arrays["vectors"], rule, arrays)
        if self._lineage:
            model = model._replace(arrays={**model.arrays, **retired_arrays(self._lineage, model_of(model))})
        model.manifest["build"] = {
            "fingerprint": self._fingerprint,
            "previous": self._previous,
            "settings": settings.model_dump(),
            "corpus": self._summary["corpus"],
            "curve": vectors.result,
        }
        return model

    def _publish(self, contents: Contents, corpus: Corpus, windows: Stage) -> None:
        model, publishing, results = model_of(contents), self._settings.publishing, []
        if corpus.pairs:
            tests = read_held_out_tests(windows, corpus)
            targets = tests["windows"][:, self._settings.senses.window]
            answers = model.rule.infer_windows(model.checked_mixtures, tests["windows"], targets)
            results.append(pseudowords.score(corpus.pairs, tests["halves"], answers.best))
        scores = contents.manifest["evaluation"] = stored_scores(model, self._datasets, results)
        self._summary |= {"words": len(model), "senses": len(model.catalogue), "evaluation": scores}
        for score in scores:
            self._note(f"{score['name']}: {score['headline_metric']} {score['headline']:.3f}")
        if publishing.max_drop is not None:
            current = open_model(self._request.out) if folder.has_model(self._request.out) else None
            check_scores(scores, self._lineage[0] if self._lineage else current, self._datasets, publishing.max_drop)
        self._summary["version"] = storage.name(folder.publish(contents, self._request.out, publishing.keep_versions))
