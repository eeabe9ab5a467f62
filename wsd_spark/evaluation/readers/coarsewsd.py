"""CoarseWSD-20 (Loureiro et al. 2021): a folder for each word, with `SPLIT.data.txt` and `SPLIT.gold.txt`."""

from wsd_spark import locations, storage
from wsd_spark.errors import InputError, line_error
from wsd_spark.evaluation.readers.lines import numbered_lines, read_text
from wsd_spark.evaluation.sets import Instance, LabelledSet, key_field, occurrence

_SPLITS = ("train", "test")


def read_coarsewsd(folder: str, name: str) -> list[LabelledSet]:
    """One set for each split in the folder, which may be that of a single word. Other folders give none."""
    candidates = [locations.absolute(folder), *(entry.uri for entry in storage.entries(folder) if entry.is_folder)]
    sets = []
    for split in _SPLITS:
        found = [uri for uri in candidates if storage.exists(locations.join(uri, f"{split}.data.txt"))]
        if found:
            words = {key_field(locations.name(uri)): _read_word(uri, split) for uri in found}
            sets.append(LabelledSet(f"{name}-{split}", words))
    return sets


def _read_word(folder: str, split: str) -> list[Instance]:
    word = locations.name(folder)
    data, gold = (locations.join(folder, f"{split}.{part}.txt") for part in ("data", "gold"))
    lines, labels = numbered_lines(read_text(data)), numbered_lines(read_text(gold))
    if not lines or len(lines) != len(labels):
        raise InputError(f"{data} has {len(lines):,} sentences and {gold} {len(labels):,} labels. Give one for each.")
    instances = []
    for (number, line), (_, label) in zip(lines, labels, strict=True):
        index, _, sentence = line.partition("\t")
        at = _token_start(sentence, int(index)) if index.isdecimal() else None
        if at is None:
            raise line_error(data, number, "no such token. Write the target's index from 0, a tab and the sentence.")
        instances.append(Instance(f"{key_field(word)}.{number}", occurrence(word, sentence, at, "n"), {label: 1.0}))
    return instances


def _token_start(sentence: str, index: int) -> int | None:
    pieces = sentence.split(maxsplit=min(index, len(sentence)))
    return len(sentence) - len(pieces[index]) if index < len(pieces) else None
