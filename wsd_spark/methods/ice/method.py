"""ICE as a method: its defaults, its stages and its scorer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from wsd_spark.methods.defaults import relative_size, whole_epochs
from wsd_spark.methods.ice.rules import RULES, TEMPERATURES
from wsd_spark.methods.method import GivenVectors, Inducer, Method, Product, Stages, TrainingPass
from wsd_spark.model.window_scorer import WindowScorer
from wsd_spark.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wsd_spark.arrays import Array
    from wsd_spark.config.settings import IceSettings, Settings
    from wsd_spark.model.catalogue import Catalogue
    from wsd_spark.model.stored import Contents

_READ_BY = {
    "ice.k": ("fixed", "elbow", "gap"),
    "ice.fine_clusters": ("link", "merge"),
    "ice.ambiguous_below": ("link",),
    "ice.distinct_below": ("link",),
    "ice.merge_above": ("merge",),
}
"""Settings that only some ways of clustering read."""
_OF_TRAINING = ("replicas", "epochs", "vector_size", "window", "shrink_window", "learning_rate", "rounds", "merge")


class IceMethod(Method):
    name = "ice"
    sections = ("ice",)

    def defaults(self, settings: Settings, n_tokens: int) -> dict[str, Any]:
        clustering = _clustering(settings.ice)
        return {
            "training.epochs": whole_epochs(4 * relative_size(n_tokens) ** -0.4),
            "training.window": 10,
            "training.shrink_window": True,
            "senses.temperature": TEMPERATURES[settings.ice.rule],
            "senses.max_occurrences": 2000,
            "ice.clustering": clustering,
            "ice.k": 3 if clustering == "fixed" else 6,
            "ice.ambiguous_below": -0.055,
        }

    def unused(self, settings: Settings) -> Iterator[tuple[str, str]]:
        clustering = _clustering(settings.ice)
        for key, ways in _READ_BY.items():
            if clustering not in ways:
                yield key, f'with ice.clustering = "{clustering}"'
        if settings.ice.weighting == "published":
            yield "ice.whitening", 'with ice.weighting = "published"'
        if settings.ice.vectors:
            for key in _OF_TRAINING:
                yield f"training.{key}", "with ice.vectors"

    def passes(self, settings: Settings, n_tokens: int) -> list[TrainingPass]:
        from wsd_spark.methods.ice.learner import SkipGram

        return [TrainingPass(partial(SkipGram, training=settings.training), settings.training)]

    def learn(self, stages: Stages, settings: Settings) -> Product:
        """The arrays of a `Space`."""
        from wsd_spark.methods.ice.space import make_space

        given = stages.given_vectors
        source = given or stages.train(self.passes(settings, stages.n_tokens)[0], ["skip-gram"])

        def make() -> dict[str, Array]:
            targets, contexts = _word_vectors(source, stages.vocabulary, settings.training.vector_size)
            return make_space(targets, contexts, stages.vocabulary.counts, settings.ice)._asdict()

        key = [given.digest if given else source, settings.ice.weighting, settings.ice.whitening]
        return stages.compute("space", key, make)

    def inducer(
        self, learnt: Product, vocabulary: Vocabulary, may_split: Array, settings: Settings, described: bool
    ) -> Inducer:
        from wsd_spark.methods.ice.inducer import CentroidInducer
        from wsd_spark.methods.ice.space import Space

        space = Space(*map(learnt.array, Space._fields))
        return CentroidInducer(space, vocabulary, may_split, settings, fit_vectors=described)

    def scorer(self, contents: Contents, catalogue: Catalogue) -> WindowScorer:
        return WindowScorer(contents, catalogue, RULES[contents.manifest.rule])


def _word_vectors(source: GivenVectors | Product, vocabulary: Vocabulary, size: int) -> tuple[Array, Array | None]:
    if isinstance(source, GivenVectors):
        return source.vectors[Vocabulary(source.words).find_all(vocabulary.words)], None
    return source.array("targets")[:, :size], source.array("contexts")[:, :size]


def _clustering(ice: IceSettings) -> str:
    if "clustering" in ice.model_fields_set:
        return ice.clustering
    # The published centroids all point much the same way, so linking would find them all alike.
    return "elbow" if ice.weighting == "published" else "link"
