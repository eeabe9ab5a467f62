"""How many tags keep their key in a rebuild with another seed and text: `python -m benchmarks.rebuild [KEY=VALUE]...`

Both builds read ten files, of which two differ. In the second, a word also takes over another's occurrences, which
plants a sense. The tagged text is in neither.
"""

import bz2
import json
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

import wsd_spark
from benchmarks.common import ENWIKI, sets, texts, wsd

HOST, GUEST = "guitar", "glacier"
FREQUENT, CONFIDENT = 1000, 0.8


def main(folder, overrides):
    files = sorted(ENWIKI.iterdir())
    shared, old, new, held_out = [*files[:5], *files[10:13]], [files[5], files[13]], [files[6], files[14]], files[7]
    (folder / "new").mkdir()
    for file in *shared, *new:
        planted = re.sub(rf"(?i)\b{GUEST}\b", HOST, bz2.decompress(file.read_bytes()).decode())
        (folder / "new" / file.stem).write_text(planted)
    wsd("build", *shared, *old, "--out", folder / "before", *sets("seed=1", *overrides))
    wsd(
        "build", folder / "new", "--out", folder / "after", "--previous", folder / "before", *sets("seed=2", *overrides)
    )
    before, after = wsd_spark.load(folder / "before"), wsd_spark.load(folder / "after")
    wanted = (np.diff(before.catalogue.offsets) > 1) & (before.catalogue.headwords.counts >= FREQUENT)
    words, kept = {before.catalogue.headwords.words[word] for word in np.flatnonzero(wanted)}, []
    for batch in texts(held_out):
        for earlier, later in zip(before.tag(batch), after.tag(batch), strict=True):
            keys = {tag.start: tag.sense for tag in later}
            kept += [keys.get(t.start) == t.sense for t in earlier if t.word in words and t.probability >= CONFIDENT]
    print(
        f"{np.mean(kept):.1%} of {len(kept):,} confident tags of {len(words):,} frequent ambiguous words keep their key"
    )
    changes = json.loads(wsd("diff", folder / "before", folder / "after", "--json").output)
    print(*(change for change in changes if change["key"].startswith(f"{HOST}#")), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
