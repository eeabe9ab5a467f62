"""What `compare` flags between two random halves of the corpus: `python -m benchmarks.halves MODEL`.

Then the second half loses two in three of the documents that use a word's second sense. That word should come first.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import wsd_spark
from benchmarks.common import ENWIKI, texts, wsd
from wsd_spark.tagged.compare import compare

SHIFTED = "rock"


def write(path, documents):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in documents))
    return path


def say(name, first, second):
    start = time.time()
    shifts = compare(first, second)
    flagged = [shift.word for shift in shifts if shift.is_flagged]
    large = sum(shift.shift > 0.2 for shift in shifts)
    print(f"{name}: flagged {len(flagged)} of {len(shifts):,} words in {time.time() - start:.1f} s: {flagged[:10]}")
    print(f"  {large:,} words have a shift of over 20%")


def main(model, folder):
    documents = [text for batch in texts(ENWIKI) for text in batch]
    rng = np.random.default_rng(0)
    order = rng.permutation(len(documents))
    first, second = ([documents[index] for index in order[half::2]] for half in (0, 1))
    loaded = wsd_spark.load(model)
    sense = loaded.senses(SHIFTED)[1].key

    def is_kept(text):
        tags = loaded.tag([text], [SHIFTED])[0] if SHIFTED in text.lower() else []
        return sum(tag.sense == sense for tag in tags) <= len(tags) / 2 or rng.random() < 1 / 3

    for name, own in ("a", first), ("b", second), ("shifted", list(filter(is_kept, second))):
        wsd("tag", model, write(folder / f"{name}.jsonl", own), "--out", folder / name)
    say("halves", folder / "a", folder / "b")
    say("shifted", folder / "a", folder / "shifted")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
