"""How the senses of two models differ, by key."""

from typing import Literal, NamedTuple

from wsd_spark.model.model import Model


class Difference(NamedTuple):
    change: Literal["appeared", "vanished", "changed"]
    key: str
    old_prior: float
    new_prior: float
    label: str
    occurrences: int  # about how many occurrences the change stands for


def differences(old: Model, new: Model, min_change: float) -> list[Difference]:
    """The largest first. A sense has changed if its prior has moved by at least `min_change`."""
    before, after = ({key: sense for sense, key in enumerate(model.catalogue.keys)} for model in (old, new))
    found = []
    for key in before | after:
        was = float(old.catalogue.priors[before[key]]) if key in before else 0.0
        now = float(new.catalogue.priors[after[key]]) if key in after else 0.0
        if key in before and key in after and (abs(now - was) < min_change or now == was):
            continue
        catalogue, sense = (new.catalogue, after[key]) if key in after else (old.catalogue, before[key])
        size = round(abs(now - was) * int(catalogue.headwords.counts[catalogue.headword_of[sense]]))
        change: Literal["appeared", "vanished", "changed"] = "changed" if key in before else "appeared"
        found.append(
            Difference(change if key in after else "vanished", key, was, now, catalogue.describe(sense).label, size)
        )
    return sorted(found, key=lambda difference: (-difference.occurrences, difference.key))
