"""What differs between the methods: what is trained, and what then induces a word's senses."""

from functools import partial
from typing import NamedTuple, Protocol

from wsd_spark import storage
from wsd_spark.adagram.inducer import PrototypeInducer
from wsd_spark.adagram.learner import AdaGram
from wsd_spark.arrays import Array
from wsd_spark.config.settings import Settings
from wsd_spark.induction.inducer import CentroidInducer
from wsd_spark.induction.space import Space, make_space
from wsd_spark.pipeline.counting import Corpus
from wsd_spark.pipeline.exchange import read_bucket, write_buckets
from wsd_spark.pipeline.shuffling import shuffle
from wsd_spark.pipeline.training import train, trained
from wsd_spark.pipeline.windows import may_split
from wsd_spark.pipeline.work import Stage, Work
from wsd_spark.senses.mixtures import WordSenses
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.senses.rules import Rule
from wsd_spark.skipgram.learner import SkipGram
from wsd_spark.text.vocabulary import Vocabulary


class Inducer(Protocol):
    @property
    def rule(self) -> Rule: ...

    def induce(self, occurrences: Occurrences) -> WordSenses: ...


class GivenVectors(NamedTuple):
    file: storage.Entry
    words: list[str]
    vectors: Array


def learn_vectors(work: Work, corpus: Corpus, settings: Settings, given: GivenVectors | None) -> Stage:
    """The last stage of training. Its result is the training curve."""
    counts, training = corpus.vocabulary.counts, settings.training
    if settings.method == "adagram":
        learner = partial(AdaGram, training=training, settings=settings.adagram)
        own = "adagram", settings.adagram.max_senses, settings.adagram.concentration
        return train(work, corpus, shuffle(work, corpus), learner, own, training)
    source = given or train(
        work, corpus, shuffle(work, corpus), partial(SkipGram, training=training), "skip-gram", training
    )

    def run(stage: Stage) -> object:
        from threadpoolctl import threadpool_limits

        if isinstance(source, GivenVectors):
            rows = Vocabulary(source.words, counts).find_all(corpus.vocabulary.words)
            targets, contexts = source.vectors[rows], None
        else:
            targets, contexts = (trained(source, name)[:, : training.vector_size] for name in ("targets", "contexts"))
        with threadpool_limits(1):  # sums are then in the same order on any number of cores
            write_buckets(stage.file("space"), [make_space(targets, contexts, counts, settings.ice)._asdict()])
        return source.result if isinstance(source, Stage) else []

    origin = given.file if given else source
    return work.stage("space", [origin, corpus.words, settings.ice.weighting, settings.ice.whitening], run)


def make_inducer(corpus: Corpus, vectors: Stage, settings: Settings) -> Inducer:
    wanted = may_split(corpus, settings)
    if settings.method == "adagram":
        tables = [trained(vectors, name) for name in ("senses", "nodes", "counts")]
        return PrototypeInducer(tables, corpus.vocabulary.counts, wanted, settings)
    return CentroidInducer(Space(**read_bucket(vectors.file("space"))), corpus.vocabulary, wanted, settings)
