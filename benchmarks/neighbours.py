"""1,000 neighbour queries in one call, beside gensim's `most_similar` in a loop over the same exported vectors.

Both have one thread and have normalised their vectors beforehand. Their answers must agree.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

import wsd_spark
from wsd_spark.formats.export import export_model
from wsd_spark.outputs.destination import Destination

N_QUERIES, TOP = 1000, 10
Answers = list[list[tuple[str, float]]]


def timed(ask: Callable[[list[str]], Answers], keys: list[str]) -> tuple[float, Answers]:
    """Queries per CPU-second, as the median of three runs, and the answers."""
    ask(keys[:1])
    speeds = []
    for _ in range(3):
        start = time.process_time()
        answers = ask(keys)
        speeds.append(len(keys) / (time.process_time() - start))
    return float(np.median(speeds)), answers


def check_agreement(keys: list[str], ours: Answers, theirs: Answers, vectors: KeyedVectors) -> None:
    """Only neighbours whose cosines tie within rounding may change places."""
    for query, own, other in zip(keys, ours, theirs, strict=True):
        for (key, cosine), (_, expected) in zip(own, other, strict=True):
            if max(abs(cosine - expected), abs(vectors.similarity(query, key) - expected)) > 1e-5:
                raise RuntimeError(f"The neighbours of {query} differ: {own} against {other}")


def run(model_path: str) -> list[dict[str, Any]]:
    model = wsd_spark.load(model_path)
    with tempfile.TemporaryDirectory() as folder:
        (file,) = export_model(model, "word2vec", Destination(f"{folder}/senses.bin"))
        vectors = KeyedVectors.load_word2vec_format(file, binary=True)
    keys = [vectors.index_to_key[row] for row in np.random.default_rng(0).integers(len(vectors), size=N_QUERIES)]
    with threadpool_limits(1):
        ours, own = timed(lambda some: model.most_similar(some, TOP), keys)
        peer, other = timed(lambda some: [vectors.most_similar(key, topn=TOP) for key in some], keys)
    check_agreement(keys, own, other, vectors)
    what, peer_name = f"{N_QUERIES:,} neighbour queries among {len(vectors):,} senses", f"gensim {version('gensim')}"
    return [{"what": what, "ours": ours, "peer": peer, "peer_name": peer_name, "unit": "queries per CPU-second"}]


if __name__ == "__main__":
    for row in run(sys.argv[1]):
        ratio = row["ours"] / row["peer"]
        print("{what}: {ours:,.0f} against {peer:,.0f} for {peer_name}, in {unit}".format(**row), f"({ratio:.1f}x)")
