"""A large corpus from a small one, with a vocabulary that grows as real text's does."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.common import ENWIKI, texts
from wsd_spark.arrays import offsets_of

COMMON_ABOVE = 400  # occurrences in the small corpus
RESPELT = 0.15  # the share of the other words, in each copy
LEFT_OUT = 0.08  # of the tokens. Otherwise most sentences would be repeats, which a build does not learn from


def write_copies(folder, n_copies):
    """The first is the corpus itself. The others each give their own ending to some rarer words."""
    paragraphs = [line for batch in texts(ENWIKI) for text in batch for line in text.split("\n")]
    lines = pc.ascii_split_whitespace(pa.array(paragraphs, pa.large_string()))
    tokens = lines.flatten().dictionary_encode()
    ids = tokens.indices.to_numpy()
    words = pc.utf8_lower(pc.replace_substring_regex(tokens.dictionary, r"^\PL+|\PL+$", "")).dictionary_encode()
    word_of = words.indices.to_numpy()
    is_rare = np.bincount(word_of[ids]) <= COMMON_ABOVE
    folder.mkdir(parents=True)
    for copy in range(n_copies):
        random = np.random.default_rng(copy)
        is_respelt = is_rare & (random.random(len(is_rare)) < RESPELT * bool(copy))
        respelt = pc.replace_substring_regex(tokens.dictionary, r"(\pL)(\PL*)$", rf"\1q{chr(ord('a') + copy)}\2")
        spellings = pc.if_else(is_respelt[word_of], respelt, tokens.dictionary)
        is_kept = random.random(len(ids), np.float32) >= LEFT_OUT * bool(copy)
        offsets = offsets_of(is_kept)[lines.offsets.to_numpy()]
        kept = pa.LargeListArray.from_arrays(offsets, spellings.take(ids[is_kept]))
        with open(folder / f"{copy}.txt", "w") as file:
            file.writelines(f"{line}\n" for line in pc.binary_join(kept, pa.scalar(" ", pa.large_string())).to_pylist())
