"""How the senses of two models differ, by key."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.model import Model

Change: TypeAlias = Literal["appeared", "vanished", "changed", "renamed", "new word", "lost word"]


class Difference(NamedTuple):
    change: Change
    key: str
    old_prior: float
    new_prior: float
    label: str
    occurrences: int  # about how many occurrences the change stands for
    name: str | None


def differences(old: Model, new: Model, min_change: float, words: Sequence[str] = ()) -> list[Difference]:
    """The largest first. A sense has changed if its prior has moved by at least `min_change`."""
    for word in words:
        if word not in old:
            new.word_id(word)
    before, after = _senses_by_key(old, words), _senses_by_key(new, words)
    found = []
    for key in before | after:
        was = float(old.catalogue.priors[before[key]]) if key in before else 0.0
        now = float(new.catalogue.priors[after[key]]) if key in after else 0.0
        catalogue, sense = (new.catalogue, after[key]) if key in after else (old.catalogue, before[key])
        share = abs(now - was)
        change: Change
        if key not in before:
            change = "appeared" if _has_word(old.catalogue, catalogue.word(sense)) else "new word"
        elif key not in after:
            change = "vanished" if _has_word(new.catalogue, catalogue.word(sense)) else "lost word"
        elif share >= min_change and share:
            change = "changed"
        elif old.catalogue.names.get(before[key]) != catalogue.names.get(sense):
            change, share = "renamed", now
        else:
            continue
        size = round(share * int(catalogue.headwords.counts[catalogue.headword_of[sense]]))
        described = catalogue.describe(sense, n_examples=0)
        found.append(Difference(change, key, was, now, described.label, size, described.name))
    return sorted(found, key=lambda difference: (-difference.occurrences, difference.key))


def _senses_by_key(model: Model, words: Sequence[str]) -> dict[str, int]:
    catalogue = model.catalogue
    senses = [sense for word in words if word in model for sense in catalogue.of_word(model.word_id(word))]
    return {catalogue.key(sense): sense for sense in (senses if words else range(len(catalogue)))}


def _has_word(catalogue: Catalogue, word: str) -> bool:
    return catalogue.headwords.find(word) >= 0
