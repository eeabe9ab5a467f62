"""The builds behind docs/quality.md. Each prints a line of JSON.

python -m benchmarks.quality GROUP... [--master local[1]]
"""

import argparse
import json
import tarfile
import tempfile
import time
from functools import cache

import wsd_spark
from benchmarks.common import DATA, ENWIKI
from wsd_spark.config.loading import load_settings
from wsd_spark.evaluation.datasets import read_datasets
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.pipeline.build import build
from wsd_spark.pipeline.request import BuildRequest
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.runtime.workers import Workers
from wsd_spark.text.lemmas import lemmas_by_form
from wsd_spark.text.tokeniser import Tokeniser

SENSEVAL = "wsd/senseval3-lexical-sample.tar.xz"  # its training split, as a clustering set
TUNING = ["wsi/coarsewsd20", "wsi/monosemous.txt", "wsi/monosemous-other.txt", SENSEVAL]
REPORTING = ["wsi/semeval2010", "wsi/semeval2013"]
SENSE_SETS = TUNING + REPORTING
ALL, SMALL = ["*"], ["core-09.txt.bz2", "tail-05.txt.bz2"]
UNGUIDED = "adagram.guided_share=0"


@cache
def datasets_at(path):
    if path != SENSEVAL:
        return read_datasets(DATA / path)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(DATA / path) as archive:
        archive.extractall(folder, filter="data")
        return read_datasets(f"{folder}/senseval3_ls/EnglishLS.train")


def words_of(paths):
    sets = [dataset for path in paths for dataset in datasets_at(path)]
    labelled = [i.occurrence.word for dataset in sets for i in getattr(dataset, "instances", [])]
    return sorted({*labelled, *(word for dataset in sets for word in getattr(dataset, "words", []) if "." not in word)})


def only(paths, lemmas=None):
    """A word that is named stays itself, so a form is named by its lemma."""
    return f"senses.words={json.dumps([(lemmas or {}).get(word, word) for word in words_of(paths)])}"


def with_lemmas(seed, *more):
    words = only(SENSE_SETS, lemmas_by_form("en", Tokeniser(), []))
    return ALL, ["language=en", "vocabulary.lemmas=true", f"seed={seed}", *more, words], SENSE_SETS


def spread_over(replicas, *more):
    spare = f"pseudowords.spare={json.dumps(words_of(SENSE_SETS))}"
    overrides = ["method=adagram", f"training.replicas={replicas}", *more, "pseudowords.pairs=200", spare]
    return ALL, overrides, SENSE_SETS


GROUPS = {
    # A word's senses do not depend on which other words are clustered.
    "ice": lambda: [(ALL, ["method=ice", f"seed={seed}", only(SENSE_SETS)], SENSE_SETS) for seed in (1, 2, 3)],
    "ice-replicas": lambda: [(ALL, ["method=ice", "seed=1", "training.replicas=64", only(SENSE_SETS)], SENSE_SETS)],
    "lemmas": lambda: [with_lemmas(seed) for seed in (1, 2, 3)],
    "encoder": lambda: [with_lemmas(1, "method=encoder")],
    "small": lambda: [(SMALL, [f"method={method}"], TUNING) for method in ("ice", "adagram")],
    "many": lambda: [spread_over(replicas, f"seed={seed}") for seed in (1, 2) for replicas in (1, 64)],
    "rounds": lambda: [spread_over(16), *(spread_over(16, f"training.rounds={rounds}") for rounds in (3, 30))],
    "mean": lambda: [spread_over(16, "training.merge=mean")],
    "unguided": lambda: [spread_over(16, UNGUIDED), spread_over(16, UNGUIDED, "training.merge=mean")],
}


def measure(workers, folder, files, overrides, sets):
    inputs = [str(ENWIKI / file) for file in files]
    settings = load_settings(None, ["training.replicas=2", "senses.examples=false", *overrides])
    request = BuildRequest(inputs, f"{folder}/model", settings, fresh=True, force=True)  # or it holds the last senses
    start, summary = time.time(), build(request, workers, Progress())
    model = wsd_spark.load(summary["out"])
    scores = {score.name: score.scores for score in model.manifest.evaluation}
    for result in (evaluate(model, dataset) for path in sets for dataset in datasets_at(path)):
        scores[result.name] = {**result.scores, "missing": len(result.missing), "baselines": result.baselines}
    made = model.manifest.build
    return {
        "settings": [override for override in overrides if not override.startswith(("pseudowords", "senses.words"))],
        "tokens": made.corpus.tokens,
        "training": made.settings["training"],
        "log_likelihood": made.curve[-1]["log_likelihood"],
        "scores": scores,
        "seconds": round(time.time() - start),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=GROUPS)
    parser.add_argument("--master")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Workers(arguments.master) as workers:
        for group in arguments.groups:
            for run in GROUPS[group]():
                print(json.dumps(measure(workers, folder, *run)), flush=True)


if __name__ == "__main__":
    main()
