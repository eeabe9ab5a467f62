"""What the encoder's part of a build will take, from a sample of the input."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.config.settings import Settings
from wsd_spark.encoding.pretrained import Pretrained
from wsd_spark.encoding.sentences import Sentences, sentences_at
from wsd_spark.encoding.speed import Speed, measure_speed
from wsd_spark.pipeline.runtime.work import Stage, Work
from wsd_spark.pipeline.stages.encode import read_encoder, shared_encoder
from wsd_spark.pipeline.stages.lemmas import Lemmas
from wsd_spark.pipeline.stages.sample import may_split
from wsd_spark.text.batch import Batch
from wsd_spark.text.vocabulary import Vocabulary

_LEAST_TARGETS = 200  # if the words to split are rare, others stand in for them
_TIMED_SENTENCES = 8192


class EncodingForecast(NamedTuple):
    occurrences: int
    hardware: str
    seconds: float


def forecast_encoding(
    batch: Batch, forms: Vocabulary, pretrained: Pretrained, settings: Settings, work: Work
) -> EncodingForecast:
    """`forms` are the sample's words, with the counts that the whole input will have. An executor is timed."""
    words, headwords = _pooled(forms, settings)
    sizes = np.minimum(words.counts, settings.senses.max_occurrences) * may_split(words, settings)
    positions = np.flatnonzero(batch.tokens != BOUNDARY)
    chances = (sizes / words.counts)[headwords[batch.tokens[positions]]]
    chances += max(_LEAST_TARGETS - chances.sum(), 0) / len(positions)
    targets = positions[np.random.default_rng(0).random(len(positions)) < chances]
    spellings = [words.words[word] for word in headwords[batch.tokens[targets]].tolist()]
    sentences = sentences_at(batch, targets, targets, spellings)
    with work.exclusively():
        timed = sentences.take(np.flatnonzero(sentences.owners < _TIMED_SENTENCES))
        (speed,) = work.workers.map(_time, [(shared_encoder(work, pretrained), timed)])
    seconds = speed.seconds_for(sentences.n_characters / len(targets) * sizes.sum()) / work.workers.slots
    return EncodingForecast(int(sizes.sum()), speed.hardware, seconds)


def _pooled(forms: Vocabulary, settings: Settings) -> tuple[Vocabulary, Array]:
    """The headwords, commonest first, and each form's among them."""
    table = pa.table({"word": pa.array(forms.words, pa.large_string()), "count": forms.counts})
    lemmas = Lemmas.of(settings).borne_out(table)
    pooled = lemmas.pooled(table).sort_by([("count", "descending")])
    words = Vocabulary(pooled["word"].to_pylist(), pooled["count"].to_numpy())
    return words, words.find_all(lemmas.of_words(table["word"]).to_pylist())


def _time(job: tuple[Stage, Sentences]) -> Speed:
    return measure_speed(read_encoder(job[0]), job[1])
