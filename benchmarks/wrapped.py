"""CoarseWSD-20 as it is, and wrapped at 70 columns: python -m benchmarks.wrapped MODEL"""

import sys
import textwrap
from dataclasses import replace

import wsd_spark
from benchmarks.common import DATA
from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.evaluation.evaluate import evaluate


def wrapped(instance):
    """Only spaces become line breaks, so the target stays at its offset."""
    text = textwrap.fill(instance.occurrence.text, 70, break_long_words=False, break_on_hyphens=False)
    return instance._replace(occurrence=instance.occurrence._replace(text=text))


if __name__ == "__main__":
    model, plain = wsd_spark.load(sys.argv[1]), read_dataset(DATA / "wsi" / "coarsewsd20")
    broken = replace(plain, words={word: list(map(wrapped, instances)) for word, instances in plain.words.items()})
    before, after = evaluate(model, plain), evaluate(model, broken)
    n_changed = sum(before.answers[key] != answer for key, answer in after.answers.items())
    print(f"ARI {before.headline:.4f}, and wrapped {after.headline:.4f}; {n_changed} of {len(after.answers):,} differ")
