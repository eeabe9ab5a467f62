"""Whole builds, from bz2 to a published model, beside gensim's training alone."""

import json
import shutil

import numpy as np
from scipy.stats import spearmanr

from benchmarks.common import DATA, ENWIKI, ROOT, encoded, row, sets, wsd
from benchmarks.common import run as run_command
from benchmarks.growing import write_copies
from benchmarks.peers import GENSIM, train_gensim
from wsd_spark.arrays import unit
from wsd_spark.config.settings import TrainingSettings
from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.pipeline.runtime.buckets import read_file
from wsd_spark.text.vocabulary import unpack_words

_TRAINED = "vocabulary-*/vocabulary", "training-*/targets.npy"
PLAIN = "method=adagram", "training.sample=0", "training.epochs=1", "training.window=5"


def build(folder, *arguments, inputs=(ENWIKI,), keep=False):
    """The cost and summary of a build from scratch."""
    cost = wsd("build", *inputs, "--out", folder, "--json", *arguments)
    for path in [f"{folder}.work"] if keep else [folder, f"{folder}.work"]:
        shutil.rmtree(path)
    return cost, json.loads(cost.output)


def word_similarity(words, vectors):
    ids, pairs = {word: i for i, word in enumerate(words)}, read_dataset(DATA / "similarity/wordsim353.tsv").pairs
    known = [(ids[a.lower()], ids[b.lower()], gold) for a, b, gold in pairs if a.lower() in ids and b.lower() in ids]
    return spearmanr([unit(vectors[a]) @ unit(vectors[b]) for a, b, _ in known], [gold for *_, gold in known])[0]


def compile_kernels(folder, *arguments):
    """With a small build, so that no timed one has to."""
    build(folder / "small", *arguments, inputs=[ENWIKI / "tail-05.txt.bz2"])


def described(name, cost, summary):
    corpus = summary["corpus"]
    tokens = f"{corpus['tokens'] / 1e6:.0f}M tokens, {corpus['repeated_tokens'] / 1e6:.0f}M of them repeats"
    yield row(f"{name}: {tokens}, {summary['words']:,} words, {summary['senses']:,} senses", cost.seconds, "s")
    yield row("its stages", summary["seconds"], "s")
    yield row("its largest task", cost.task_bytes / 1e6, "MB")
    yield row("its driver", cost.driver_bytes / 1e6, "MB")


def default(folder, model_path):
    if model_path.exists():
        raise SystemExit(f"{model_path} exists, and this benchmark times a build from scratch.")
    compile_kernels(folder)
    cost, summary = build(model_path, keep=True)
    yield from described("default build", cost, summary)
    seconds = summary["seconds"]
    yield row("exchanging and merging, of its training", 100 * (1 - seconds["kernels"] / 2 / seconds["training"]), "%")


def skipgram(folder, _model_path):
    """Two epochs, with gensim's default window, and with as many words drawn as negative samples."""
    alike = "training.epochs=2", "training.window=5", "training.negatives_per_draw=1"
    training = TrainingSettings(epochs=2, window=5, shrink_window=True)
    peer, wall, _ = train_gensim(folder, *encoded(ENWIKI), training, workers=2)
    for replicas in 2, 16:
        out = folder / f"model-{replicas}"
        arguments = "--until=training", *sets(*alike, f"training.replicas={replicas}")
        seconds = json.loads(wsd("build", ENWIKI, "--out", out, "--json", *arguments).output)["seconds"]["training"]
        if replicas == 2:
            yield row("skip-gram training, 62M tokens, two epochs", seconds, "s", wall, GENSIM)
        (words,), (targets,) = (list(folder.glob(f"{out.name}.work/stages/{name}")) for name in _TRAINED)
        ours = word_similarity(unpack_words(read_file(str(words))["words"]), np.load(targets))
        theirs = word_similarity(peer.wv.index_to_key, peer.wv.vectors)
        yield row(f"WordSim-353, {replicas} replicas", ours, "", theirs, GENSIM)


def adagram(folder, _model_path):
    wall = train_gensim(folder, *encoded(ENWIKI), TrainingSettings(sample=0), workers=2, hierarchical=True)[1]
    peer = f"{GENSIM}, hierarchical softmax, training alone"
    compile_kernels(folder, *sets(*PLAIN))
    cost, summary = build(folder / "model", *sets(*PLAIN))
    yield row("AdaGram build, 62M tokens, no subsampling", cost.seconds, "s", wall, peer)
    yield row("its stages", summary["seconds"], "s")
    unguided = sets(*PLAIN, "adagram.guided_share=0", "adagram.concentration=0.1")
    cost = run_command(ROOT / "submit.sh", "build", ENWIKI, "--out", folder / "submitted", *unguided)
    yield row("the same unguided, through submit.sh", cost.seconds, "s", wall, peer)


def scale(folder, _model_path):
    """Ten copies of the corpus, whose rarer words differ."""
    write_copies(folder / "copies", 10)
    yield from described("default build of ten copies", *build(folder / "model", inputs=[folder / "copies"]))


def cores(folder, _model_path):
    one = build(folder / "model", "--master=local[1]", *sets("training.replicas=2"))[1]["seconds"]
    yield row("default build on one core, to compare with the `default` group", one, "s")


def large_model(folder, _model_path):
    """400k words with 5 senses of 300 values, under local mode's 1 GB JVM."""
    words = np.random.default_rng(0).permutation(2_000_000) % 400_000
    (folder / "many.txt").write_text(
        "\n".join(" ".join(f"w{word}" for word in line) for line in words.reshape(-1, 100))
    )
    arguments = sets(
        *PLAIN, "training.vector_size=300", "training.rounds=3", "vocabulary.min_count=1", "adagram.guided_share=0"
    )
    cost = wsd("build", folder / "many.txt", "--out", folder / "large", "--until=training", *arguments)
    size = sum(path.stat().st_size for path in folder.glob("large.work/stages/training-*/*.npy"))
    yield row(f"three rounds of a {size / 1e9:.2f} GB model", cost.seconds, "s")
    yield row("its largest task", cost.task_bytes / 1e6, "MB", 1.5 * size / 1e6 + 500, "1.5 × model + 500 MB")
