"""How well keys keep their meaning in a rebuild: `python -m benchmarks.rebuild grow|return N_FILES [KEY=VALUE]...`

`grow` builds the last N_FILES - 1 files of the corpus and the first, then the same folder with 5% more text.
`return` builds them, then a fifth as much other text, then them again: most senses vanish and come back.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import wsd_spark
from benchmarks.common import ENWIKI, sets, texts, wsd

FREQUENT = 200, 1000
"""Least counts of a word."""
MAIN = 0.1
"""The least prior of the senses that are followed."""


def write_share(source, path, n_characters):
    """The first documents of a file, a paragraph a line."""
    with path.open("w") as file:
        for text in (text for batch in texts(source) for text in batch):
            if file.tell() < n_characters:
                file.write(text + "\n")
    return path


def successors(before, after, files):
    """For each old sense that occurs in the files, the new key that most of its occurrences get."""
    pairs = []
    for batch in texts(*files):
        old, new = before.tag_arrays(batch), after.tag_arrays(batch)
        places = [np.repeat(np.arange(len(batch)), np.diff(tags.offsets)) << 32 | tags.starts for tags in (old, new)]
        _, in_old, in_new = np.intersect1d(*places, assume_unique=True, return_indices=True)
        pairs.append(old.senses[in_old].astype(np.int64) << 32 | new.senses[in_new])
    pairs, counts = np.unique(np.concatenate(pairs), return_counts=True)
    return {pair >> 32: after.catalogue.keys[pair & 0xFFFFFFFF] for pair in pairs[np.argsort(counts)].tolist()}


def compare(before, after, files):
    catalogue, keys, successor = before.catalogue, set(after.catalogue.keys), successors(before, after, files)
    is_ambiguous = np.diff(catalogue.offsets)[catalogue.headword_of] > 1
    for least in FREQUENT:
        followed = (catalogue.headwords.counts[catalogue.headword_of] >= least) & (catalogue.priors >= MAIN)
        for name, chosen in ("all", followed), ("ambiguous", followed & is_ambiguous):
            senses = {sense: catalogue.keys[sense] for sense in np.flatnonzero(chosen).tolist()}
            vanished = np.array([key not in keys for key in senses.values()])
            moved = np.array([successor.get(sense, key) != key for sense, key in senses.items()]) & ~vanished
            print(
                f"{name} words seen {least} times: of {len(senses):,} senses, {vanished.mean():.2%} vanished, "
                f"and {moved.mean():.2%} lost most occurrences to another key"
            )
    print(f"senses in all: {len(catalogue):,}, then {len(after.catalogue):,}")


def main(folder, test, n_files, overrides):
    first, spare, *others = sorted(ENWIKI.iterdir())
    files, out = [first, *others[len(others) + 1 - n_files :]], folder / "model"
    size = sum(len(text) for batch in texts(*files) for text in batch)

    def build(*inputs):
        wsd("build", *inputs, "--out", out, "--force", *sets(*overrides))
        return wsd_spark.load(out)

    before = build(*files)
    if test == "grow":
        after = build(*files, write_share(spare, folder / "more.txt", size * 0.05))
    else:
        build(write_share(spare, folder / "other.txt", size * 0.2))
        after = build(*files)
    compare(before, after, files)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1], int(sys.argv[2]), sys.argv[3:])
