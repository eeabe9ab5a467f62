"""What an evaluation returns."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from wsd_spark.evaluation.sets import Answers

Scores: TypeAlias = dict[str, float]

ONE_CLUSTER = "one cluster"
MOST_FREQUENT = "most frequent"
RANDOM = "random"
SHUFFLED = "shuffled"


@dataclass(frozen=True)
class Result:
    name: str
    headline_metric: str
    """The metric that sums the set up. Higher is better."""
    scores: Scores
    baselines: dict[str, Scores]
    counts: dict[str, int]
    """How many words, instances or pairs were scored."""
    per_word: dict[str, Scores] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    """Words that the model, or the key, lacks."""
    notes: tuple[str, ...] = ()
    answers: Answers = field(default_factory=dict, repr=False)
    """What was scored, on a labelled set."""

    @property
    def headline(self) -> float:
        return self.scores[self.headline_metric]

    def to_json(self) -> dict[str, Any]:
        """Everything but the answers, in plain types."""
        return {"headline": self.headline} | {name: value for name, value in vars(self).items() if name != "answers"}
