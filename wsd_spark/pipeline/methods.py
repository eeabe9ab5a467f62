"""What differs between the methods: what is trained, and what then induces a word's senses."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from wsd_spark.adagram.inducer import PrototypeInducer
from wsd_spark.adagram.learner import AdaGram
from wsd_spark.arrays import Array
from wsd_spark.config.settings import Settings
from wsd_spark.induction.inducer import CentroidInducer
from wsd_spark.induction.space import Space
from wsd_spark.pipeline.counting import Corpus
from wsd_spark.pipeline.exchange import read_bucket
from wsd_spark.pipeline.training import trained
from wsd_spark.pipeline.windows import may_split
from wsd_spark.pipeline.work import Stage
from wsd_spark.senses.mixtures import WordSenses
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.senses.rules import Rule
from wsd_spark.skipgram.learner import SkipGram
from wsd_spark.training.learner import Learner


class Inducer(Protocol):
    @property
    def rule(self) -> Rule: ...

    def induce(self, occurrences: Occurrences) -> WordSenses: ...


def learner_maker(settings: Settings) -> Callable[[Array], Learner]:
    """What makes the method's learner from the word counts."""
    if settings.method == "adagram":
        return partial(AdaGram, training=settings.training, settings=settings.adagram)
    return partial(SkipGram, training=settings.training)


def make_inducer(corpus: Corpus, vectors: Stage, settings: Settings, fit_vectors: bool = True) -> Inducer:
    wanted = may_split(corpus, settings)
    if settings.method == "adagram":
        tables = [trained(vectors, name) for name in ("senses", "nodes", "counts")]
        return PrototypeInducer(tables, corpus.vocabulary.counts, wanted, settings)
    return CentroidInducer(
        Space(**read_bucket(vectors.file("space"))), corpus.vocabulary, wanted, settings, fit_vectors
    )
