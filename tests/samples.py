"""Awkward texts for the planted corpus, and small models with any words."""

import json

import numpy as np

from tests.planted import AMBIGUOUS, sentence
from wsd_spark.arrays import offsets_of, pad_rows
from wsd_spark.methods.adagram.huffman import huffman_paths
from wsd_spark.methods.adagram.rule import TreeRule
from wsd_spark.model.layout import assemble
from wsd_spark.outputs.destination import Destination
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.versions.publishing import publish

HOSTILE = "</script><script>window.hit=1</script><img src=x onerror=window.hit=1>\x1b[2J\x9b"
TEXTS = [
    *(sentence(word, topic) for word, topics in AMBIGUOUS.items() for topic in topics),
    f"Café 😀 {sentence('BANK', 0)}.\r\ne\u0301te\u0301 👩‍👩‍👧 {sentence('Bank', 1)}.\r\n\r\n𝒳 rock",
    f'"quoted\\" {sentence("loan", 0)} {sentence("rock", 3)} {HOSTILE} bass\tcrane',
    "taaa bank tbaa",
    "nothing known here",
    "ba\u00adnk",
]


def write_texts(path, texts=TEXTS):
    path.write_text("".join(json.dumps({"id": f"d{n}", "text": text}) + "\n" for n, text in enumerate(texts)))
    return path


def publish_words(out, words, counts=None, split="whitespace"):
    """A model with random vectors, two senses for each word, and no examples or record of a build."""
    rng, n = np.random.default_rng(0), len(words)
    counts = np.arange(n, 0, -1) * 100 if counts is None else np.array(counts)
    vectors, offsets = rng.normal(size=(2 * n, 20)).astype(np.float32), offsets_of([2] * n)
    priors, members = np.tile([0.75, 0.25], n), np.tile(np.int32([0, 1]), n)
    mixtures = Mixtures(offsets, priors, offsets, members, np.log(priors).astype(np.float32), pad_rows(vectors))
    rule = TreeRule(5, 1.0, pad_rows(rng.normal(size=(n - 1, 20))), *huffman_paths(counts))
    publish(
        assemble("adagram", Tokeniser(split), Vocabulary(words, counts), mixtures, rule, {"vectors": vectors}),
        Destination(str(out)),
    )
    return out
