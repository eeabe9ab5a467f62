"""Each way of clustering, on the same vectors and occurrences: `python -m benchmarks.clusterings MODEL`.

MODEL is a default model of the English corpus. Only the tuning sets' words are clustered.
"""

import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

import wsd_spark
from benchmarks.common import DATA, ENWIKI, texts
from benchmarks.quality import TUNING, words_of
from wsd_spark.arrays import owners
from wsd_spark.config.loading import load_settings
from wsd_spark.dictionary.word_vectors import centroid_rule_of
from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.induction.kmeans import STARTS
from wsd_spark.methods.ice.inducer import CentroidInducer
from wsd_spark.methods.ice.space import make_space
from wsd_spark.methods.table import METHODS
from wsd_spark.model.layout import assemble
from wsd_spark.opening import model_of
from wsd_spark.senses.mixtures import mixtures_of
from wsd_spark.senses.occurrences import Occurrences, windows_at
from wsd_spark.text.indexer import Indexer

WAYS = ["link", "merge", "fixed", "elbow", "gap", "son"]
CASES = [
    *([f"ice.clustering={way}"] for way in WAYS),
    *([f"ice.clustering={way}", "ice.weighting=published"] for way in WAYS),
    ["ice.document_weight=0"],
    ["ice.whitening=0"],
    ["ice.rule=vectors"],
    *([f"ice.start={start}"] for start in STARTS if start != "points"),
]


def sample(model, words, most=2000):
    vocabulary, rng = model.catalogue.vocabulary, np.random.default_rng(0)
    indexer, ids = Indexer(model.tokeniser, vocabulary.find), vocabulary.find_all(words)
    chances, windows, documents = np.zeros(len(vocabulary) + 1), [], []
    chances[ids] = most / vocabulary.counts[ids]
    for number, (_, tokens, offsets, _, _) in enumerate(map(indexer.index, texts(ENWIKI))):
        positions = np.flatnonzero(rng.random(len(tokens)) < chances[tokens])
        windows.append(windows_at(tokens, positions, centroid_rule_of(model).window))
        documents.append((number << 32) + owners(offsets)[positions])
    windows, documents = np.concatenate(windows), np.concatenate(documents)
    targets = windows[:, centroid_rule_of(model).window].copy()
    return [Occurrences(word, windows[targets == word], documents[targets == word]) for word in ids]


def main(model_path):
    model, words = wsd_spark.load(model_path), words_of(TUNING)
    vocabulary, sampled = model.catalogue.vocabulary, sample(model, words)
    rule = centroid_rule_of(model)
    coarse, monosemous = (read_dataset(DATA / path) for path in TUNING)
    print("| Settings | CoarseWSD-20 ARI | Its senses per word | One sense | ms per word |\n|---|--:|--:|--:|--:|")
    for overrides in CASES:
        settings = METHODS["ice"].derive(load_settings(None, overrides), int(vocabulary.counts.sum()), 1)
        space = make_space(rule.targets[:, :100], rule.contexts[:, :100], vocabulary.counts, settings.ice)
        inducer = CentroidInducer(space, vocabulary, np.ones(len(vocabulary), bool), settings)
        single = inducer.induce(Occurrences(0, sampled[0].windows[:0], sampled[0].passages[:0]))
        inducer.induce(sampled[0])
        start, found = time.process_time(), {one.word: inducer.induce(one) for one in sampled}
        milliseconds = 1000 * (time.process_time() - start) / len(sampled)
        senses = [found.get(word, single) for word in range(len(vocabulary))]
        mixtures = mixtures_of([word.priors for word in senses], [word.components for word in senses])
        tested = model_of(assemble("ice", model.tokeniser, vocabulary, mixtures, inducer.rule, {}))
        scores, one = evaluate(tested, coarse).scores, evaluate(tested, monosemous).headline
        name = ", ".join(f"`{override.removeprefix('ice.')}`" for override in overrides)
        print(f"| {name} | {scores['ari']:.3f} | {scores['senses']:.1f} | {one:.0%} | {milliseconds:.1f} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1])
