"""A pretrained encoder as a method. It finds the senses, and a quick ICE gives them vectors and substitutes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wsd_spark.encoding.scorer import EncoderScorer
from wsd_spark.methods.defaults import relative_size, skip_gram_defaults, whole_epochs
from wsd_spark.methods.ice.method import IceMethod
from wsd_spark.methods.method import Inducer, JoinedProduct, Method, Product, Stages, TrainingPass

if TYPE_CHECKING:
    from wsd_spark.arrays import Array
    from wsd_spark.config.settings import EncoderSettings, Settings
    from wsd_spark.model.catalogue import Catalogue
    from wsd_spark.model.stored import Contents
    from wsd_spark.text.vocabulary import Vocabulary

_ICE = IceMethod()
_MOMENTS = "means", "deviations", "misfit"


class EncoderMethod(Method):
    name = "encoder"
    sections = ("encoder",)

    def defaults(self, settings: Settings, n_tokens: int) -> dict[str, Any]:
        return skip_gram_defaults(settings, n_tokens) | {
            "training.epochs": whole_epochs(2 * relative_size(n_tokens) ** -0.4),
            "senses.temperature": 0.05,
            "senses.min_occurrences": 10,
            "senses.max_occurrences": 300,
        }

    def unused(self, settings: Settings) -> Iterator[tuple[str, str]]:
        return iter(())

    def keeps_function_words_whole(self, settings: Settings) -> bool:
        return False

    def encoder(self, settings: Settings) -> EncoderSettings:
        return settings.encoder

    def passes(self, settings: Settings, n_tokens: int) -> list[TrainingPass]:
        return _ICE.passes(_with_default_ice(settings), n_tokens)

    def learn(self, stages: Stages, settings: Settings) -> Product:
        """The arrays of ICE's `Learnt`, and the moments of usual states."""
        from wsd_spark.methods.encoder.calibration import calibrate

        pretrained = stages.pretrained
        assert pretrained is not None
        moments = stages.compute(
            "moments",
            [pretrained.record.digest, settings.seed],
            lambda: calibrate(pretrained, stages.excerpt(), stages.vocabulary),
        )
        return JoinedProduct(moments, _MOMENTS, _ICE.learn(stages, _with_default_ice(settings)))

    def inducer(
        self, learnt: Product, vocabulary: Vocabulary, may_split: Array, settings: Settings, described: bool
    ) -> Inducer:
        from wsd_spark.encoding.rule import StateRule
        from wsd_spark.methods.encoder.inducer import StateInducer
        from wsd_spark.methods.ice.learnt import Learnt

        settings = _with_default_ice(settings)
        rule = StateRule(settings.senses.window, settings.senses.temperature, *map(learnt.array, _MOMENTS))
        return StateInducer(rule, Learnt.read(learnt, settings), vocabulary, settings)

    def scorer(self, contents: Contents, catalogue: Catalogue) -> EncoderScorer:
        return EncoderScorer(contents, catalogue, as_headwords=True)


def _with_default_ice(settings: Settings) -> Settings:
    return settings.model_copy(update={"ice": type(settings.ice)()})
