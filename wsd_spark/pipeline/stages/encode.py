"""The stages that cut out the sentences of the sampled occurrences, and run an encoder on them."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array, offsets_of
from wsd_spark.config.settings import Settings
from wsd_spark.encoding.pretrained import Pretrained, encoder_of
from wsd_spark.encoding.sentences import Sentences, sentences_at
from wsd_spark.encoding.speed import Speed, advice_for, measure_speed
from wsd_spark.model.manifest import EncoderRecord
from wsd_spark.pipeline.runtime.exchange import Bucket, join_buckets, read_bucket, write_buckets
from wsd_spark.pipeline.runtime.sizing import STATES_AT_ONCE
from wsd_spark.pipeline.runtime.work import Stage, Work
from wsd_spark.pipeline.stages.count import Corpus
from wsd_spark.pipeline.stages.read import stored_batches
from wsd_spark.pipeline.stages.sample import may_split, sample_sizes, sampled_in_part
from wsd_spark.senses.occurrences import Encoded
from wsd_spark.text.vocabulary import pack_words, unpack_words

_LEAST_CHARACTERS = 200_000  # in a share: some ten seconds of a core
_SHARES_PER_PART = 8  # so that a small corpus keeps several cores busy


class States(NamedTuple):
    stage: Stage  # its result is the names of the shares
    bounds: list[int]  # the first word of each bucket
    digest: str

    def of_words(self, words: range) -> Iterator[Encoded | None]:
        """Each word's, in the order of the corpus. A word that may not split has none."""
        for bucket, (start, stop) in enumerate(pairwise(self.bounds)):
            if not (own := range(max(start, words.start), min(stop, words.stop))):
                continue
            pieces = [read_bucket(self.stage.file("states", share), bucket) for share in self.stage.result]
            found = join_buckets(pieces or [{"words": np.zeros(0, np.int32)}])
            order = np.argsort(found["words"], kind="stable")
            for rows in pairwise(np.searchsorted(found["words"][order], range(own.start, own.stop + 1))):
                yield Encoded(self.digest, found["states"][order[slice(*rows)]]) if rows[0] < rows[1] else None


class _Share(NamedTuple):
    name: str
    n_targets: int
    n_characters: int


def encode_sample(work: Work, corpus: Corpus, windows: Stage, pretrained: Pretrained, settings: Settings) -> States:
    is_wanted = may_split(corpus.vocabulary, settings)
    before = offsets_of(sample_sizes(corpus, settings) * is_wanted)
    bounds = [0, *(np.flatnonzero(np.diff(before[:-1] // STATES_AT_ONCE)) + 1).tolist(), len(is_wanted)]

    def cut(stage: Stage) -> list[_Share]:
        stage.write_array("wanted", is_wanted)
        found = work.map("Cutting sentences", partial(_cut, stage, corpus, windows), corpus.parts)
        return [share for shares in found for share in shares]

    def encode(stage: Stage) -> list[str]:
        shares = [_Share(*share) for share in sentences.result]
        if left := [share for share in shares if not storage.exists(stage.file("states", share.name))]:
            job = _Job(stage, sentences, shared_encoder(work, pretrained), bounds)
            _announce(work, job, left)
            largest_first = sorted(left, key=lambda share: -share.n_characters)
            work.map("Encoding", partial(_encode, job), [share.name for share in largest_first])
        return [share.name for share in shares]

    sentences = work.stage("sentences", [windows], cut)
    digest = pretrained.record.digest
    return States(work.stage("states", [sentences, digest], encode), bounds, digest)


def shared_encoder(work: Work, pretrained: Pretrained) -> Stage:
    """A copy for the executors, which then need neither the hub nor the user's folder."""

    def run(stage: Stage) -> EncoderRecord:
        write_buckets(stage.file("encoder"), [pretrained.arrays])
        return pretrained.record

    return work.stage("encoder", [pretrained.record], run)


def read_encoder(stage: Stage) -> Pretrained:
    return Pretrained(EncoderRecord(*stage.result), read_bucket(stage.file("encoder")), stage.uri)


def _cut(stage: Stage, corpus: Corpus, windows: Stage, part: int) -> list[_Share]:
    """A share holds a run of the part's targets, so that those of one sentence are encoded together."""
    words, documents, starts = sampled_in_part(windows, part, stage.array("wanted"))
    headwords = np.array(corpus.vocabulary.words, object)
    pieces = []
    for first, batch in stored_batches(corpus.text, part):
        own = slice(*np.searchsorted(documents, [first, first + len(batch.texts)]))
        positions = batch.tokens_at(documents[own] - first, starts[own])
        pieces.append(sentences_at(batch, positions, positions, headwords[words[own]].tolist()))
    sentences = Sentences.joined(pieces)
    n_shares = max(min(sentences.n_characters / _LEAST_CHARACTERS, _SHARES_PER_PART), len(words) / STATES_AT_ONCE)
    shares: list[_Share] = []
    for start, stop in pairwise(np.linspace(0, len(words), int(np.ceil(n_shares)) + 1).astype(int).tolist()):
        share = sentences.take(slice(start, stop))
        shares.append(_Share(f"{part}.{len(shares)}", stop - start, share.n_characters))
        arrays = {**share._asdict(), "texts": pack_words(share.texts), "words": words[start:stop]}
        write_buckets(stage.file("share", shares[-1].name), [arrays])
    return shares


class _Job(NamedTuple):
    stage: Stage
    sentences: Stage
    encoder: Stage
    bounds: list[int]

    def share(self, name: str) -> tuple[Sentences, Array]:
        """And each target's word."""
        arrays = read_bucket(self.sentences.file("share", name))
        places = (arrays[field] for field in Sentences._fields[1:])
        return Sentences(unpack_words(arrays["texts"]), *places), arrays["words"]


def _announce(work: Work, job: _Job, shares: Sequence[_Share]) -> None:
    (speed,) = work.workers.map(partial(_time, job), [max(shares, key=lambda share: share.n_characters).name])
    seconds = speed.seconds_for(sum(share.n_characters for share in shares)) / min(work.workers.slots, len(shares))
    n_targets = sum(share.n_targets for share in shares)
    duration = timedelta(seconds=round(seconds))
    work.progress.note(f"Encoding {n_targets:,} occurrences takes about {duration}, on {speed.hardware}.")
    if advice := advice_for(seconds):
        work.progress.note(advice)


def _time(job: _Job, name: str) -> Speed:
    return measure_speed(read_encoder(job.encoder), job.share(name)[0])


def _encode(job: _Job, name: str) -> None:
    sentences, words = job.share(name)
    states = encoder_of(read_encoder(job.encoder)).states(sentences)
    order = np.argsort(words, kind="stable")

    def by_bucket() -> Iterator[Bucket]:
        for start, stop in pairwise(np.searchsorted(words[order], job.bounds)):
            yield {"words": words[order[start:stop]], "states": states[order[start:stop]]}

    write_buckets(job.stage.file("states", name), by_bucket(), durable=True)
