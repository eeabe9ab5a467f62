"""AdaGram as a method: its defaults, its stages and its scorer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from wsd_spark.methods.adagram.rule import TreeRule
from wsd_spark.methods.defaults import relative_size, whole_epochs
from wsd_spark.methods.ice.method import IceMethod
from wsd_spark.methods.method import Inducer, JoinedProduct, Method, Product, Stages, TrainingPass
from wsd_spark.model.window_scorer import WindowScorer
from wsd_spark.senses.mixtures import Mixtures

if TYPE_CHECKING:
    from wsd_spark.arrays import Array
    from wsd_spark.config.settings import Settings
    from wsd_spark.methods.adagram.learner import Guide
    from wsd_spark.model.catalogue import Catalogue
    from wsd_spark.model.stored import Contents
    from wsd_spark.text.vocabulary import Vocabulary

_GUIDE = IceMethod()  # a quick clustering starts AdaGram's senses
_GUIDE_RATE = 0.05  # twice the usual, as it has few epochs
_TABLES = ("senses", "nodes", "counts")


class AdaGramMethod(Method):
    name = "adagram"
    sections = ("adagram", "ice")

    def defaults(self, settings: Settings, n_tokens: int) -> dict[str, Any]:
        is_guided = settings.adagram.guided_share > 0
        of_guide = {key: value for key, value in _GUIDE.defaults(settings, n_tokens).items() if key.startswith("ice.")}
        return of_guide | {
            "training.epochs": whole_epochs(relative_size(n_tokens) ** -0.5),
            "training.window": 5,
            "training.shrink_window": False,
            "senses.temperature": 4.0 if is_guided else 5.0,
            "senses.max_occurrences": 2000 if is_guided else 500,
            "adagram.concentration": 0.05 if is_guided else 0.15,
            "adagram.ambiguous_below": 0.7 if is_guided else 0.25,
            "adagram.distinct_below": 0.7 if is_guided else 0.55,
        }

    def unused(self, settings: Settings) -> Iterator[tuple[str, str]]:
        for key in "ice.rule", "training.negatives", "training.negatives_per_draw":
            yield key, f'with method = "{self.name}"'
        if not settings.adagram.guided_share:
            yield "ice", "with an AdaGram that has no guide"
        yield from _GUIDE.unused(settings)

    def keeps_function_words_whole(self, settings: Settings) -> bool:
        return settings.adagram.guided_share > 0 and settings.ice.has_frames

    def passes(self, settings: Settings, n_tokens: int) -> list[TrainingPass]:
        quick = _guide_settings(settings, n_tokens)
        return [*(_GUIDE.passes(quick, n_tokens) if quick else []), _own_pass(settings)]

    def learn(self, stages: Stages, settings: Settings) -> Product:
        """The learner's tables and, if it has a guide, what that learnt."""
        key = [self.name, settings.adagram.max_senses, settings.adagram.concentration]
        if (quick := _guide_settings(settings, stages.n_tokens)) is None:
            return stages.train(_own_pass(settings), key)
        space = _GUIDE.learn(stages, quick)
        senses = stages.quick_senses(space, quick)
        guided = _own_pass(settings, partial(_load_guide, space, senses, quick))
        return JoinedProduct(stages.train(guided, [*key, senses, settings.adagram.guided_share]), _TABLES, space)

    def inducer(
        self, learnt: Product, vocabulary: Vocabulary, may_split: Array, settings: Settings, described: bool
    ) -> Inducer:
        from wsd_spark.methods.adagram.inducer import PrototypeInducer
        from wsd_spark.methods.ice.learnt import Learnt

        guide = Learnt.read(learnt, settings) if isinstance(learnt, JoinedProduct) else None
        return PrototypeInducer(list(map(learnt.array, _TABLES)), guide, vocabulary.counts, may_split, settings)

    def scorer(self, contents: Contents, catalogue: Catalogue) -> WindowScorer:
        return WindowScorer(contents, catalogue, TreeRule)


def _own_pass(settings: Settings, make_guide: Callable[[], Guide] | None = None) -> TrainingPass:
    from wsd_spark.methods.adagram.learner import AdaGram

    make_learner = partial(AdaGram, training=settings.training, settings=settings.adagram, make_guide=make_guide)
    return TrainingPass(make_learner, settings.training)


def _load_guide(learnt: Product, senses: Product, settings: Settings) -> Guide:
    from wsd_spark.methods.ice.learnt import Learnt

    return Learnt.read(learnt, settings).rule(settings), Mixtures(*map(senses.array, Mixtures._fields))


def _guide_settings(settings: Settings, n_tokens: int) -> Settings | None:
    """From the derived settings of the build. None if it has no guide."""
    from wsd_spark.config.settings import SenseSettings, TrainingSettings

    if not settings.adagram.guided_share or settings.adagram.max_senses == 1:
        return None
    replicas = settings.training.replicas
    # Many replicas get less far in an epoch than one does, and they have the cores for more.
    epochs = whole_epochs(2 * relative_size(n_tokens) ** -0.5 * max(replicas / 2, 1) ** (1 / 5))
    shared = settings.training.model_dump(include={"replicas", "vector_size", "merge"})
    sections = {
        "method": _GUIDE.name,
        "training": TrainingSettings(**shared, epochs=epochs, learning_rate=_GUIDE_RATE, negatives_per_draw=1),
        "senses": SenseSettings(**settings.senses.model_dump(exclude={"temperature"})),
        "ice": settings.ice.model_copy(update={"rule": "centroid"}),
    }
    return _GUIDE.derive(settings.model_copy(update=sections), n_tokens, replicas)
