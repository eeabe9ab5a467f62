"""What 100,000 terms add to tokenising: `python -m benchmarks.terms`.

The terms are runs of two or three tokens drawn at random from another file of the corpus, with their punctuation. Most
have a capital, as names do. Those of the second list are any runs, so that terms make up much of the text.
"""

import json
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import ENWIKI, sets, texts, wsd
from wsd_spark.text.indexer import growing_indexer
from wsd_spark.text.tokeniser import Tokeniser

N_TERMS = 100_000


def terms_from(files, are_names):
    spans = Tokeniser().spans([text for batch in texts(*files) for text in batch])
    rng = np.random.default_rng(0)
    terms = {}
    for first in rng.permutation(len(spans.starts) - 2):
        term = spans.text[spans.starts[first] : spans.stops[first + rng.integers(1, 3)]]
        if "\n" not in term and (term.istitle() or not are_names):
            terms[term.lower()] = None
        if len(terms) == N_TERMS:
            return list(terms)
    raise ValueError("Too little text.")


def measure(tokeniser, batches):
    start = time.process_time()
    indexer, _ = growing_indexer(tokeniser)
    n_tokens = sum(len(indexer.index(batch).tokens) for batch in batches)
    return time.process_time() - start, n_tokens


def reading_seconds(out, *overrides):
    summary = wsd("build", ENWIKI, "--out", out, "--until", "vocabulary", "--json", *sets(*overrides)).output
    return json.loads(summary)["seconds"]["text"]


def main():
    files = sorted(ENWIKI.iterdir())
    batches = list(texts(*files[:4]))
    for are_names in True, False:
        tokeniser = Tokeniser().with_terms(terms_from(files[4:6], are_names))
        runs = [(measure(Tokeniser(), batches), measure(tokeniser, batches)) for _ in range(3)]
        (plain, n_plain), (joined, n_joined) = map(min, zip(*runs, strict=True))
        print(
            f"{'names' if are_names else 'any runs'}: {plain:.2f} s, and {joined:.2f} s with terms, "
            f"{joined / plain:.2f} times. They join away {1 - n_joined / n_plain:.1%} of {n_plain:,} tokens."
        )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "terms.txt").write_text("\n".join(tokeniser.terms))
            plain = reading_seconds(f"{folder}/plain")
            joined = reading_seconds(f"{folder}/joined", f"vocabulary.terms={folder}/terms.txt")
        print(f"  a build's reading: {plain:.1f} s, and {joined:.1f} s with terms, {joined / plain:.2f} times")


if __name__ == "__main__":
    main()
