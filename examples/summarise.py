"""Extractive summarisation with sense vectors: python examples/summarise.py MODEL FILE [SENTENCES]

Each step adds the sentence that brings the summary's vector closest to the whole text's. A sentence that repeats one
already chosen adds little, so the summary covers the main topics.
"""

import re
import sys
from pathlib import Path

import numpy as np

import wsd_spark
from wsd_spark.cli.output import say
from wsd_spark.model.model import Model


def summarise(model: Model, text: str, n_sentences: int = 3) -> list[str]:
    """The chosen sentences, in the order of the text."""
    sentences = list(dict.fromkeys(re.split(r"(?<=[.!?])\s+|\s*\n\s*", text.strip())))
    vectors = model.embed(sentences)
    whole, summary = vectors.sum(axis=0), np.zeros(vectors.shape[1])
    left, chosen = np.flatnonzero(vectors.any(axis=1)).tolist(), []
    while left and len(chosen) < n_sentences:
        trials = summary + vectors[left]
        chosen.append(left.pop(np.argmax(trials @ whole / np.linalg.norm(trials, axis=1))))
        summary += vectors[chosen[-1]]
    return [sentences[index] for index in sorted(chosen)]


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    for sentence in summarise(
        wsd_spark.load(sys.argv[1]), Path(sys.argv[2]).read_text("utf-8"), *map(int, sys.argv[3:])
    ):
        say(sentence)
