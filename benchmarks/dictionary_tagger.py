"""The tagger on the Senseval-3 lexical sample, with ablations, and trained on SemCor.

python -m benchmarks.dictionary_tagger senseval3 MODEL [--seeds 3] [--variants default ...]
python -m benchmarks.dictionary_tagger semcor MODEL --fallback FITTED [--encoder] [--sets semeval2007 senseval2]
"""

import argparse
import re
import tarfile
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import wsd_spark
from benchmarks.common import DATA
from wsd_spark.config.dictionary import TrainSettings
from wsd_spark.config.loading import load_settings
from wsd_spark.encoding.source import read_pretrained
from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.evaluation.sets import Instance, LabelledSet
from wsd_spark.formats.given_vectors import read_word_vectors
from wsd_spark.model.model import Model
from wsd_spark.opening import model_of
from wsd_spark.outputs.destination import Destination
from wsd_spark.supervised.encoder_tagger import train_on_states
from wsd_spark.supervised.train_tagger import train_model
from wsd_spark.versions.publishing import publish

VARIANTS = {
    "default": [],
    "shuffled": [],
    "no-word-dropout": ["tagger.word_dropout=0"],
    "gru": ["tagger.cell=gru"],
    "no-topic": ["tagger.topic_window=0"],
}
SEMCOR = ["tagger.batch_size=256", "tagger.epochs=5", "tagger.held_out=0"]


def shuffled(dataset: LabelledSet, random: np.random.Generator) -> LabelledSet:
    """With the other tokens of each target's sentence in random order."""

    def shuffle(instance: Instance) -> Instance:
        _, text, at, _ = instance.occurrence
        start = max(text.rfind(mark, 0, at) for mark in ".!?") + 1
        target, rest = re.match(r"(\w*)([^.!?]*)", text[at:]).groups()
        before = text[start:at].split()
        words = random.permutation(before + rest.split()).tolist()
        left = " ".join([text[:start], *words[: len(before)], ""])
        right = " ".join([target, *words[len(before) :], text[at + len(target + rest) :]])
        return instance._replace(occurrence=instance.occurrence._replace(text=left + right, at=len(left)))

    return replace(dataset, words={word: list(map(shuffle, found)) for word, found in dataset.words.items()})


def train(dataset: LabelledSet, options: argparse.Namespace, overrides: list[str]) -> Model:
    started, settings = time.process_time(), load_settings(None, overrides + options.set, TrainSettings)
    labelled = [(instance.occurrence, list(instance.gold)) for instance in dataset.instances]
    fallback = wsd_spark.load(options.fallback) if options.fallback else None
    if options.encoder:
        contents = train_on_states(labelled, read_pretrained(options.model), fallback, settings, lambda _: None)
    else:
        vectors = read_word_vectors(options.model, settings.language, print)
        contents = train_model(labelled, vectors, fallback, settings, lambda _: None)
    epochs, seconds = contents.manifest.training.epochs, time.process_time() - started
    print(f"  {len(labelled):,} labels, {epochs} epochs, {seconds:.0f} CPU-s", flush=True)
    if options.out:
        publish(contents, Destination(options.out))
    return model_of(contents)


def score(model: Model, dataset: LabelledSet) -> float:
    result = evaluate(model, dataset)
    baselines = ", ".join(f"{name} {scores['f1']:.1%}" for name, scores in result.baselines.items())
    print(f"  {dataset.name}: F1 {result.headline:.1%} ({baselines}) {result.counts}", flush=True)
    return result.headline


def senseval3(folder: Path, options: argparse.Namespace) -> None:
    sets = [read_dataset(folder / "senseval3_ls" / f"EnglishLS.{split}") for split in ("train", "test.mod")]
    for variant in options.variants:
        scores = []
        for seed in range(1, options.seeds + 1):
            random = np.random.default_rng(seed)
            training, test = (shuffled(one, random) if variant == "shuffled" else one for one in sets)
            scores.append(score(train(training, options, [f"seed={seed}", *VARIANTS[variant]]), test))
        print(f"{variant}: mean F1 {np.mean(scores):.1%}", flush=True)


def semcor(folder: Path, options: argparse.Namespace) -> None:
    model = train(read_dataset(folder / "semcor3.0"), options, SEMCOR)
    for name in options.sets:
        score(model, read_dataset(Path(options.data, "wsd", "all-words", name)))


def main() -> None:
    tasks = {"senseval3": (senseval3, "senseval3-lexical-sample.tar.xz"), "semcor": (semcor, "semcor3.0.tar.gz")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("model")
    parser.add_argument("--data", default=str(DATA))
    parser.add_argument("--encoder", action="store_true", help="MODEL is a pretrained encoder")
    parser.add_argument("--fallback")
    parser.add_argument("--out")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--sets", nargs="+", default=["semeval2007", "senseval2"])
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    run, name = tasks[options.task]
    with tempfile.TemporaryDirectory() as folder, tarfile.open(Path(options.data, "wsd", name)) as archive:
        archive.extractall(folder, filter="data")
        run(Path(folder), options)


if __name__ == "__main__":
    main()
