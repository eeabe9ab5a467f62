"""ICE as a method: its defaults, its stages and its scorer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from wsd_spark.methods.defaults import relative_size, skip_gram_defaults, whole_epochs
from wsd_spark.methods.ice.rules import RULES, TEMPERATURES, CentroidRule, ViewsRule
from wsd_spark.methods.method import GivenVectors, Inducer, Method, Product, Stages, TrainingPass
from wsd_spark.model.window_scorer import WindowScorer
from wsd_spark.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wsd_spark.arrays import Array
    from wsd_spark.config.settings import IceSettings, Settings, TrainingSettings
    from wsd_spark.model.catalogue import Catalogue
    from wsd_spark.model.stored import Contents
    from wsd_spark.training.learner import Learner

_READ_BY = {
    "ice.k": ("fixed", "elbow", "gap"),
    "ice.fine_clusters": ("link", "merge"),
    "ice.ambiguous_below": ("link",),
    "ice.distinct_below": ("link",),
    "ice.merge_above": ("merge",),
}
"""Settings that only some ways of clustering read."""
_OF_SKIP_GRAM = ("vector_size", "window", "shrink_window", "learning_rate", "negatives_per_draw")
_OF_TRAINING = ("replicas", "epochs", "rounds", "merge")


class IceMethod(Method):
    name = "ice"
    sections = ("ice",)

    def defaults(self, settings: Settings, n_tokens: int) -> dict[str, Any]:
        clustering = _clustering(settings.ice)
        return skip_gram_defaults(settings, n_tokens) | {
            "training.epochs": whole_epochs(4 * relative_size(n_tokens) ** -0.4),
            "senses.temperature": TEMPERATURES[_rule_name(settings.ice)],
            "senses.max_occurrences": 2000,
            "ice.clustering": clustering,
            "ice.k": 3 if clustering == "fixed" else 6,
        }

    def unused(self, settings: Settings) -> Iterator[tuple[str, str]]:
        clustering = _clustering(settings.ice)
        for key, ways in _READ_BY.items():
            if clustering not in ways:
                yield key, f'with ice.clustering = "{clustering}"'
        if settings.ice.weighting == "published":
            yield "ice.whitening", 'with ice.weighting = "published"'
        if settings.ice.vectors:
            for key in _OF_SKIP_GRAM + (() if settings.ice.has_frames else _OF_TRAINING):
                yield f"training.{key}", "with ice.vectors"

    def keeps_function_words_whole(self, settings: Settings) -> bool:
        return settings.ice.has_frames and _clustering(settings.ice) == "link"

    def passes(self, settings: Settings, n_tokens: int) -> list[TrainingPass]:
        if settings.ice.vectors and not settings.ice.has_frames:
            return []
        return [TrainingPass(partial(_learner, training=settings.training, ice=settings.ice), settings.training)]

    def learn(self, stages: Stages, settings: Settings) -> Product:
        """The arrays of a `Learnt`."""
        from wsd_spark.methods.ice.space import make_frame_space, make_space

        ice, given, counts = settings.ice, stages.given_vectors, stages.vocabulary.counts
        tables = ["ice", not given, ice.has_frames]
        trained = [stages.train(training, tables) for training in self.passes(settings, stages.n_tokens)]

        def make() -> dict[str, Array]:
            targets, contexts = _word_vectors(given or trained[0], stages.vocabulary, settings.training.vector_size)
            arrays = make_space(targets, contexts, counts, ice)._asdict()
            if ice.has_frames:
                fillers, frames = map(trained[0].array, ("fillers", "frames"))
                arrays |= make_frame_space(fillers, frames, counts, stages.excerpt())._asdict()
            return arrays

        return stages.compute("space", [given and given.digest, *trained, ice.weighting, ice.whitening], make)

    def inducer(
        self, learnt: Product, vocabulary: Vocabulary, may_split: Array, settings: Settings, described: bool
    ) -> Inducer:
        from wsd_spark.methods.ice.inducer import CentroidInducer
        from wsd_spark.methods.ice.learnt import Learnt

        return CentroidInducer(Learnt.read(learnt, settings), vocabulary, may_split, settings, described)

    def scorer(self, contents: Contents, catalogue: Catalogue) -> WindowScorer:
        return WindowScorer(contents, catalogue, RULES[contents.manifest.rule])


def _learner(counts: Array, training: TrainingSettings, ice: IceSettings) -> Learner:
    from wsd_spark.methods.ice.frame_learner import FrameLearner
    from wsd_spark.methods.ice.learner import SkipGram

    if not ice.has_frames:
        return SkipGram(counts, training)
    return FrameLearner(counts, training, beside=None if ice.vectors else SkipGram(counts, training))


def _rule_name(ice: IceSettings) -> str:
    return ViewsRule.name if ice.rule == CentroidRule.name and ice.has_frames else ice.rule


def _word_vectors(source: GivenVectors | Product, vocabulary: Vocabulary, size: int) -> tuple[Array, Array | None]:
    if isinstance(source, GivenVectors):
        return source.vectors[Vocabulary(source.words).find_all(vocabulary.words)], None
    return source.array("targets")[:, :size], source.array("contexts")[:, :size]


def _clustering(ice: IceSettings) -> str:
    if "clustering" in ice.model_fields_set:
        return ice.clustering
    # The published centroids all point much the same way, so linking would find them all alike.
    return "elbow" if ice.weighting == "published" else "link"
