"""Whole builds with the encoder on one core, beside the usual script with the same encoder.

The corpus is CoarseWSD-20's sentences without their labels, up to 300 for each word. Up to 100 others are scored.
"""

import json
import os
import pickle
import random
import sys
from dataclasses import replace

import numpy as np
import torch
from sklearn.metrics import adjusted_rand_score

import wsd_spark
from benchmarks import usual_script
from benchmarks.common import DATA, cpu_seconds, row, sets, wsd
from benchmarks.common import run as run_command
from wsd_spark.config.settings import Settings
from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.pipeline.stages.sample import may_split

PEER = "the usual script"
RATE = "occurrences per CPU-second"
BATCH_SIZES = 1, 8, 32
ONE_WORD_IN = 25  # the script's cost is the same for each occurrence, so it is timed on a share of a whole vocabulary


def split(corpus):
    """Writes the corpus, and returns the set of the other sentences."""
    dataset, lines, held_out = read_dataset(DATA / "wsi/coarsewsd20"), [], {}
    for word, instances in dataset.words.items():
        instances = random.Random(0).sample(instances, min(len(instances), 400))
        held_out[word] = instances[: len(instances) // 4]
        lines += [instance.occurrence.text for instance in instances[len(instances) // 4 :]]
    corpus.write_text("\n".join(lines))
    return replace(dataset, words=held_out)


def n_occurrences(vocabulary, words):
    return np.minimum(vocabulary.counts_of(words), usual_script.MOST_OCCURRENCES).sum()


def spans(instances):
    return [(text, at, at + len(word)) for word, text, at, _ in (instance.occurrence for instance in instances)]


def fastest_embedder(instances):
    embedders = list(map(usual_script.Embedder, BATCH_SIZES))
    return min(embedders, key=lambda embed: cpu_seconds(lambda: embed(spans(instances))))


def script_ari(clusterings, embed, held_out):
    scores = []
    for instances in held_out.words.values():
        found = clusterings[instances[0].occurrence.word].predict(embed(spans(instances)))
        scores.append(adjusted_rand_score([min(instance.gold) for instance in instances], found))
    return np.mean(scores)


def compare(folder):
    corpus, pickled = folder / "corpus.txt", folder / "clusterings"
    held_out = split(corpus)
    twenty = sorted({instance.occurrence.word for instance in held_out.instances})
    embed = fastest_embedder(held_out.instances[::15])
    peer = f"{PEER}, in batches of {embed.batch_size}"

    def ours(name, *settings):
        options = "--master=local[1]", *sets("method=encoder", *settings)
        seconds = wsd("build", corpus, "--out", folder / name, *options).cpu_seconds
        return wsd_spark.load(folder / name), seconds

    def theirs(words):
        script = sys.executable, "-m", usual_script.__name__, corpus, pickled, embed.batch_size
        return run_command(*script, *words).cpu_seconds

    model, seconds = ours("twenty", f"senses.words={json.dumps(twenty)}")
    vocabulary = model.catalogue.vocabulary
    n = n_occurrences(vocabulary, twenty)
    yield row(f"20 words, {n:,} occurrences", n / seconds, RATE, n / theirs(twenty), peer)
    ari = script_ari(pickle.loads(pickled.read_bytes()), embed, held_out)
    yield row("their ARI", evaluate(model, held_out).headline, "", ari, peer)

    model, seconds = ours("all")
    words = np.array(vocabulary.words)[may_split(vocabulary, Settings(**model.manifest.build.settings))].tolist()
    some = [word for word in words[::ONE_WORD_IN] if word.isalpha()]
    n = n_occurrences(vocabulary, words)
    rate = n_occurrences(vocabulary, some) / (theirs(some) - theirs([]))
    yield row(f"all {len(words):,} words, {n:,} occurrences", n / seconds, RATE, rate, peer)
    yield row("the 20 words' ARI", evaluate(model, held_out).headline, "", ari, peer)


def run(folder, _model_path):
    cores, threads = os.sched_getaffinity(0), torch.get_num_threads()
    os.sched_setaffinity(0, [min(cores)])  # which commands inherit
    torch.set_num_threads(1)
    yield from compare(folder)
    os.sched_setaffinity(0, cores)
    torch.set_num_threads(threads)
