"""What a build will need, and whether it fits."""

import os
import shutil
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array, zero_rows
from wsd_spark.config.derived import derive, for_guide
from wsd_spark.config.settings import Settings
from wsd_spark.errors import InputError
from wsd_spark.pipeline.learning import GivenVectors
from wsd_spark.pipeline.methods import learner_maker
from wsd_spark.pipeline.work import Work
from wsd_spark.text.encoder import Encoder
from wsd_spark.text.inputs import InputPlan, read_part
from wsd_spark.text.tally import Tally
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.sampling import choose, keep_chances

_TASK_BYTES = 500e6
_SAMPLED_PARTS, _SAMPLE_TOKENS, _TIMED_TOKENS = 3, 8_000_000, 300_000
_GROWTH = 0.62
"""The vocabulary at a fixed least count grows about as this power of the number of tokens."""
_BYTES_PER_TOKEN = 22
# Measured on the machine in docs/performance.md.
_SECONDS_PER_TOKEN, _SECONDS_PER_OCCURRENCE, _EXCHANGE_BYTES_PER_SECOND, _SECONDS_PER_ROUND = 0.5e-6, 4e-6, 700e6, 0.2


class Needs(NamedTuple):
    model_bytes: int
    task_bytes: int
    disk_bytes: int
    occurrences: int


def needs_of(counts: Array, settings: Settings) -> Needs:
    model = sum(table.n_bytes for table in learner_maker(settings)(counts).tables)
    occurrences, replicas = int(np.minimum(counts, settings.senses.max_occurrences).sum()), settings.training.replicas
    # Two snapshots, up to ten rounds of merged changes, and the replicas' changes, which thin out as they are many.
    training = 0 if settings.ice.vectors else model * (2 + 10 * 0.5 + 0.5 * replicas**0.7)
    windows = occurrences * (8 * settings.senses.window + 25) + 3 * model
    disk = counts.sum() * _BYTES_PER_TOKEN + max(training, windows)
    return Needs(model, int(model + _TASK_BYTES), int(disk), occurrences)


def check_fit(needs: Needs, work: Work, replicas: int) -> None:
    (memory,) = work.workers.map(_memory_limit, [None])
    at_once = min(work.workers.slots_per_executor, replicas)
    if (needs.task_bytes - _TASK_BYTES / 2) * at_once > memory:  # a small model leaves half of that unused
        raise InputError(
            f"Training needs {_gb(needs.task_bytes)} for each of {at_once} tasks at once, and there is {_gb(memory)}.\n"
            "Lower vocabulary.max_size, training.vector_size or training.replicas, or raise spark.task.cpus."
        )
    if storage.is_local(work.uri):
        held = work.bytes_done()
        free = shutil.disk_usage(next(path for path in (Path(work.uri), *Path(work.uri).parents) if path.exists())).free
        if needs.disk_bytes > free + held:
            raise InputError(
                f"The build needs about {_gb(needs.disk_bytes)} in {work.uri}, which has room for {_gb(free + held)}.\n"
                "Give --work-dir a larger disk, or lower senses.max_occurrences."
            )


def _memory_limit(_: None) -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes":
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _gb(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB"


def estimate(plan: InputPlan, settings: Settings, work: Work, given: GivenVectors | None) -> dict[str, Any]:
    """A forecast from a few of the input's parts. It raises the same error as a build would if that cannot fit."""
    tokens, words, scale = _sample(plan, settings)
    seen = np.bincount(tokens[tokens >= 0])
    if len(seen) < 2:
        raise InputError("The sample of the input holds fewer than two words. `wsd-spark text` shows what is read.")
    n_tokens, slots = int(seen.sum() * scale), work.workers.slots
    settings = derive(settings, n_tokens, slots, given.vectors.shape[1] if given else None)
    counts = _extrapolate(np.sort(seen)[::-1], scale, settings)
    if given:
        has_vector = Vocabulary(given.words, seen).find_all(words) >= 0
        counts = _extrapolate(np.sort(seen[has_vector])[::-1], scale, settings)[: len(given.words)]
    needs, training = needs_of(counts, settings), settings.training
    check_fit(needs, work, training.replicas)
    passes = [settings]
    if settings.method == "adagram" and settings.adagram.guided_share and settings.adagram.max_senses > 1:
        passes.append(for_guide(settings, n_tokens))
    seconds = (n_tokens * _SECONDS_PER_TOKEN + len(passes) * needs.occurrences * _SECONDS_PER_OCCURRENCE) / slots
    waves = -(-training.replicas // slots)
    for one in [] if given else passes:
        seconds += n_tokens * one.training.epochs * _seconds_per_token(tokens, seen, one) * waves / training.replicas
        exchanged = 3 * needs_of(counts, one).model_bytes
        seconds += one.training.rounds * waves * (_SECONDS_PER_ROUND + exchanged / _EXCHANGE_BYTES_PER_SECOND)
    schedule = training.model_dump(include={"epochs", "rounds", "replicas", "window", "sample"})
    return {
        "tokens": n_tokens,
        "words": len(counts),
        "min_count": settings.vocabulary.min_count,
        **(schedule | {"epochs": 0, "rounds": 0, "replicas": 0} if given else schedule),
        "task_bytes": needs.task_bytes,
        "disk_bytes": needs.disk_bytes,
        "slots": slots,
        "seconds": round(seconds),
    }


def _sample(plan: InputPlan, settings: Settings) -> tuple[Array, list[str], float]:
    """Tokens of parts from across the input, their words, and how many times larger the whole is."""
    ids: dict[str, int] = defaultdict(count().__next__)
    encoder, pieces, covered = Encoder(Tokeniser(**settings.tokens.model_dump()), ids.__getitem__), [], 0.0
    for number in sorted({(2 * i + 1) * len(plan.parts) // (2 * _SAMPLED_PARTS) for i in range(_SAMPLED_PARTS)}):
        part, n_tokens, n_bytes = plan.parts[number], 0, 0
        for batch in read_part(part, settings.input, Tally()):
            pieces.append(encoder.encode(batch["text"].to_pylist()).tokens)
            n_tokens, n_bytes = n_tokens + len(pieces[-1]), n_bytes + batch.nbytes
            if n_tokens > _SAMPLE_TOKENS:
                break
        covered += min(n_bytes, part.size) if n_tokens > _SAMPLE_TOKENS else part.size
    return (
        np.concatenate([np.zeros(0, np.int32), *pieces]),
        list(ids),
        sum(part.size for part in plan.parts) / max(covered, 1),
    )


def _extrapolate(seen: Array, scale: float, settings: Settings) -> Array:
    """The counts of the whole corpus' vocabulary."""
    least = settings.vocabulary.min_count
    n_words = int(min(max((seen >= least).sum() * scale**_GROWTH, 2), settings.vocabulary.max_size))
    return np.maximum(np.append(seen * scale, np.zeros(n_words))[:n_words], least).astype(np.int64)


def _seconds_per_token(tokens: Array, counts: Array, settings: Settings) -> float:
    """Of the training kernel on this machine, on the sample's most frequent words."""
    order = np.argsort(-counts, kind="stable")[:50_000]
    ranks = np.full(len(counts) + 1, -2, np.int32)
    ranks[order], ranks[-1] = np.arange(len(order)), -1
    stream = ranks[tokens[:_TIMED_TOKENS]]
    kept, learner = stream[stream >= -1], learner_maker(settings)(counts[order])
    kept = kept[choose(kept, keep_chances(counts[order], settings.training.sample), 0, True)]
    matrices, rates = [zero_rows(table.n_rows, table.size) for table in learner.tables], (0.025, 0.025)
    learner.initialise(matrices, 0)
    learner.train(matrices, kept, rates, 0)  # compiles the kernel, and wakes the senses
    start = time.process_time()
    learner.train(matrices, kept, rates, 1)
    return (time.process_time() - start) / len(stream)
