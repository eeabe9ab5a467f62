"""SemEval key files. A line is `word instance sense[/weight]...`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wsd_spark import storage
from wsd_spark.corpus.tables import finite_number
from wsd_spark.errors import InputError, line_error
from wsd_spark.evaluation.readers.lines import numbered_lines, read_text
from wsd_spark.evaluation.sets import Answers, LabelledSet, Response, Weights, key_field
from wsd_spark.outputs.destination import FileKind

_ANSWER_LINE = re.compile(r"\S+ \S+(?: \S+/(?:[01]\.\d+|[\d.]+e-\d+))+")


class KeyLine(NamedTuple):
    number: int
    word: str
    id: str
    weights: Weights


def read_key(uri: str) -> Iterator[KeyLine]:
    seen: dict[str, int] = {}
    for number, line in numbered_lines(read_text(uri)):
        fields = line.partition("!!")[0].split()  # Senseval's comment mark
        if not fields:
            continue
        if len(fields) < 3:
            raise line_error(uri, number, "too few fields. Write a word, an instance id and at least one sense.")
        word, instance, *senses = fields
        if seen.setdefault(instance, number) != number:
            raise line_error(
                uri, number, f"{instance} is also on line {seen[instance]}. Put all its senses on one line."
            )
        yield KeyLine(number, word, instance, _weights(uri, number, senses))
    if not seen:
        raise InputError(f"{uri} is empty. A key has a line of word, instance id and sense for each instance.")


def read_response(uri: str, dataset: LabelledSet) -> Response:
    """A system's key, checked against the set."""
    word_of = {instance.id: word for word, instances in dataset.words.items() for instance in instances}
    answers: Answers = {}
    withdrawn: dict[str, list[Weights]] = {}
    notes = []
    for line in read_key(uri):
        if word_of.get(line.id) == line.word:
            answers[line.id] = line.weights
            continue
        problem = f"{dataset.name} has no instance {line.id} of {line.word}."
        if not _may_be_withdrawn(line, dataset):
            raise line_error(uri, line.number, f"{problem} Remove the line, or give the set that this key answers.")
        if not withdrawn:
            effect = "Such lines lower the fuzzy scores, as with the official scorers. Remove them to avoid that."
            notes.append(f"{uri}, line {line.number}: {problem}\n{effect}")
        withdrawn.setdefault(line.word, []).append(line.weights)
    if unanswered := [instance for instance in word_of if instance not in answers]:
        notes.append(f"Instances with no answer in {uri}: {len(unanswered):,}. The first is {unanswered[0]}.")
    missing = sorted(dataset.words.keys() - {word_of[instance] for instance in answers})
    return Response(answers, missing, withdrawn, tuple(notes))


def write_key(uri: str, dataset: LabelledSet, answers: Answers) -> None:
    lines = [
        f"{word} {instance.id} {_senses(answers[instance.id])}\n"
        for word, instances in dataset.words.items()
        for instance in instances
        if instance.id in answers
    ]
    storage.write_bytes(uri, "".join(lines).encode(), durable=True)


def _holds_answers(uri: str) -> bool:
    """Whether a key is a model's, as `write_key` spells it. A gold key has no weights, or whole ones."""
    lines = storage.read_bytes(uri).decode(errors="replace").splitlines()
    return all(map(_ANSWER_LINE.fullmatch, lines))


ANSWERS = FileKind("a key that `evaluate` wrote", _holds_answers)


def _may_be_withdrawn(line: KeyLine, dataset: LabelledSet) -> bool:
    """SemEval-2013 withdrew instances after systems had answered them, so its official keys hold more than the set."""
    numbered = re.fullmatch(rf"{re.escape(line.word)}\.\d+", line.id)
    return dataset.graded and line.word in dataset.words and numbered is not None


def _weights(uri: str, number: int, senses: list[str]) -> Weights:
    weights = {}
    for field in senses:
        sense, _, written = field.rpartition("/") if "/" in field else (field, "", "1")
        weight = finite_number(written)
        if not sense or weight is None or weight < 0:
            raise line_error(
                uri, number, f"cannot read {field!r}. Write sense or sense/weight, with a weight of 0 or more."
            )
        weights[sense] = weight
    if not any(weights.values()):
        raise line_error(uri, number, "every weight is 0. Give one sense a positive weight, or remove the line.")
    return weights


def _senses(weights: Weights) -> str:
    return " ".join(f"{key_field(sense)}/{float(weight)!r}" for sense, weight in weights.items())
