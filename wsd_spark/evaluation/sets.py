"""The kinds of data set that a model can be scored on."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from wsd_spark.model.results import Occurrence
from wsd_spark.text.tokeniser import LINE_ENDS

Weights: TypeAlias = dict[str, float]  # how well each sense applies to one instance

Answers: TypeAlias = dict[str, Weights]  # what a system says about each instance, by its id

_TO_ONE_LINE = str.maketrans(dict.fromkeys(LINE_ENDS, " "))


class Instance(NamedTuple):
    id: str
    occurrence: Occurrence
    gold: Weights


class Response(NamedTuple):
    """All that a system says about a labelled set."""

    answers: Answers
    missing: list[str]  # words that the system lacks
    withdrawn: dict[str, list[Weights]]  # by word, answers to instances that the set no longer has
    notes: tuple[str, ...] = ()


class Pair(NamedTuple):
    first: str
    second: str
    similarity: float


@dataclass(frozen=True)
class Dataset:
    name: str


@dataclass(frozen=True)
class LabelledSet(Dataset):
    """Occurrences with sense labels, which a system's senses are compared with as clusters."""

    words: dict[str, list[Instance]]  # by the word's name in key files, such as `bank.n`
    graded: bool = False  # whether an instance can have several weighted senses
    notes: tuple[str, ...] = ()  # what the reader had to guess
    key_file: str = ""  # the file that gives its answers, or that would if it were there

    @property
    def instances(self) -> list[Instance]:
        return [instance for instances in self.words.values() for instance in instances]


@dataclass(frozen=True)
class WordList(Dataset):
    """Words that should have one sense each."""

    words: list[str]


@dataclass(frozen=True)
class SimilaritySet(Dataset):
    pairs: list[Pair]


def occurrence(word: str, text: str, at: int, pos: str | None = None) -> Occurrence:
    return Occurrence(word, one_line(text), at, pos)


def one_line(text: str) -> str:
    """So that all of it is context: a line end would stop the window."""
    return text if text.isprintable() else text.translate(_TO_ONE_LINE)


def key_field(text: str) -> str:
    """`text` as one field of a key file."""
    return "_".join(text.split())
