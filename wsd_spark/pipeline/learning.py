"""The stages that end in trained vectors, for each method."""

import zlib
from functools import partial
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from wsd_spark import storage
from wsd_spark.adagram.learner import Guide
from wsd_spark.arrays import Array
from wsd_spark.config.derived import for_guide
from wsd_spark.config.settings import Settings
from wsd_spark.induction.space import make_space
from wsd_spark.pipeline.counting import Corpus
from wsd_spark.pipeline.exchange import read_bucket, write_buckets
from wsd_spark.pipeline.inducing import induce_senses, read_senses
from wsd_spark.pipeline.inheriting import Inheritance
from wsd_spark.pipeline.methods import learner_maker, make_inducer
from wsd_spark.pipeline.shuffling import shuffle
from wsd_spark.pipeline.training import train, trained
from wsd_spark.pipeline.windows import sample_windows
from wsd_spark.pipeline.work import Stage, Work, digest
from wsd_spark.senses.mixtures import mixtures_in
from wsd_spark.text.vocabulary import Vocabulary


class GivenVectors(NamedTuple):
    words: list[str]
    vectors: Array

    @property
    def digest(self) -> str:
        return digest(self.words, self.vectors.shape, zlib.crc32(self.vectors.data))


def learn_vectors(
    work: Work,
    corpus: Corpus,
    settings: Settings,
    given: GivenVectors | None = None,
    previous: Inheritance | None = None,
) -> Stage:
    """The last of those stages. Its result is the training curve."""
    if settings.method == "adagram":
        return _train_adagram(work, corpus, settings, previous)
    source = given or train(
        work, corpus, shuffle(work, corpus), learner_maker(settings), "skip-gram", settings.training
    )

    def run(stage: Stage) -> object:
        counts, size = corpus.vocabulary.counts, settings.training.vector_size
        if isinstance(source, GivenVectors):
            targets, contexts = source.vectors[Vocabulary(source.words, counts).find_all(corpus.vocabulary.words)], None
        else:
            targets, contexts = (trained(source, name)[:, :size] for name in ("targets", "contexts"))
        with threadpool_limits(1):  # sums are then in the same order on any number of cores
            write_buckets(stage.file("space"), [make_space(targets, contexts, counts, settings.ice)._asdict()])
        return source.result if isinstance(source, Stage) else []

    origin = given.digest if given else source
    return work.stage("space", [origin, corpus.words, settings.ice.weighting, settings.ice.whitening], run)


def _train_adagram(work: Work, corpus: Corpus, settings: Settings, previous: Inheritance | None) -> Stage:
    shards, maker, adagram = shuffle(work, corpus), learner_maker(settings), settings.adagram
    own: list[object] = ["adagram", adagram.max_senses, adagram.concentration]
    if adagram.guided_share and adagram.max_senses > 1:
        quick = for_guide(settings, corpus.text.result["tokens"])
        vectors = learn_vectors(work, corpus, quick)
        windows = sample_windows(work, corpus, quick)
        held = previous if previous and previous.holds_senses else None
        senses = induce_senses(work, corpus, vectors, windows, quick, held, described=False)

        def run(stage: Stage) -> None:
            write_buckets(stage.file("mixtures"), [mixtures_in(read_senses(senses))._asdict()])

        guide = work.stage("guide", [senses], run)
        maker = partial(maker, make_guide=partial(_load_guide, corpus, vectors, guide, quick))  # type: ignore[call-arg]
        own += [storage.name(guide.uri), adagram.guided_share]
    return train(work, corpus, shards, maker, own, settings.training)


def _load_guide(corpus: Corpus, vectors: Stage, guide: Stage, settings: Settings) -> Guide:
    return Guide(make_inducer(corpus, vectors, settings).rule, mixtures_in(read_bucket(guide.file("mixtures"))))
