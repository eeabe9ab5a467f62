"""The `evaluate` and `score` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

import wsd_spark
from wsd_spark.cli.options import AsJson, Force, ModelPath
from wsd_spark.cli.output import say, say_json, say_table
from wsd_spark.errors import InputError
from wsd_spark.terminal import note

if TYPE_CHECKING:
    from wsd_spark.evaluation.result import Result, Scores

Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Data sets, or folders of them.")]
KeyFolder = Annotated[
    str | None, typer.Option("--keys", metavar="DIR", help="Write the answers on each labelled set to DIR/SET.key.")
]
PerWord = Annotated[bool, typer.Option("--per-word", help="Add a row for each word.")]

# The metrics that tables show, in order. JSON has their components too.
_TITLES = {
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "fuzzy_mean": "fuzzy mean",
    "fuzzy_bcubed": "fuzzy B-cubed",
    "fuzzy_nmi": "fuzzy NMI",
    "ari": "ARI",
    "v_measure": "V-measure",
    "paired_f": "paired F",
    "accuracy": "accuracy",
    "confidence": "confidence",
    "calibration_error": "ECE",
    "single": "one sense",
    "senses": "senses",
    "spearman": "Spearman",
    "spearman_known": "on known pairs",
}
_MISSING_SHOWN = 12


def evaluate(
    model: ModelPath,
    paths: Paths,
    keys: KeyFolder = None,
    per_word: PerWord = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Score a model on labelled sentences, word similarities or words with one sense."""
    from wsd_spark import locations, storage
    from wsd_spark.evaluation.datasets import read_datasets
    from wsd_spark.evaluation.evaluate import evaluate as evaluate_model
    from wsd_spark.evaluation.readers.keys import ANSWERS, write_key
    from wsd_spark.evaluation.sets import LabelledSet
    from wsd_spark.model.folder import model_files
    from wsd_spark.outputs.destination import Destination

    loaded = wsd_spark.load(model)
    datasets = [dataset for path in paths for dataset in read_datasets(path)]
    if keys is not None:
        labelled = [dataset for dataset in datasets if isinstance(dataset, LabelledSet)]
        _check_distinct([dataset.name for dataset in labelled])
        inputs = [*paths, *model_files(model), *filter(None, (dataset.key_file for dataset in labelled))]
        if (entry := storage.stat(keys)) and not entry.is_folder:
            raise InputError(f"{keys} is a file, so it is left alone. Give --keys a folder.")
        for one in labelled:
            Destination(locations.join(keys, f"{one.name}.key"), inputs, force, "--keys").check_file(ANSWERS)
    results = []
    for dataset in datasets:
        results.append(evaluate_model(loaded, dataset))
        if keys is not None and isinstance(dataset, LabelledSet):
            uri = locations.join(keys, f"{dataset.name}.key")
            write_key(uri, dataset, results[-1].answers)
            note(f"Wrote {uri}")
    _report(results, "model", per_word, as_json)


def score(
    key: Annotated[str, typer.Argument(metavar="KEY", help="A system's answers, as a SemEval key file.")],
    path: Annotated[str, typer.Argument(metavar="PATH", help="The labelled set that the key answers.")],
    per_word: PerWord = False,
    as_json: AsJson = False,
) -> None:
    """Score a SemEval key file on a labelled set."""
    from wsd_spark.evaluation.datasets import read_dataset
    from wsd_spark.evaluation.evaluate import score_key

    _report([score_key(key, read_dataset(path))], "key", per_word, as_json)


def _check_distinct(names: list[str]) -> None:
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two sets would both write {twice[0]}.key. Rename one, or evaluate them separately.")


def _report(results: "list[Result]", system: str, per_word: bool, as_json: bool) -> None:
    for number, result in enumerate(results):
        for message in result.notes:
            note(message)
        if as_json:
            say_json(result.to_json())
            continue
        if number:
            say()
        _show(result, system, per_word)


def _show(result: "Result", system: str, per_word: bool) -> None:
    metrics = [metric for metric in _TITLES if metric in result.scores]

    def row(name: str, scores: "Scores") -> list[str]:
        return [name, *(f"{scores[metric]:z.{2 if metric == 'senses' else 3}f}" for metric in metrics)]

    say(f"{result.name}: " + ", ".join(f"{n:,} {what.replace('_', ' ')}" for what, n in result.counts.items()))
    rows = [(system, result.scores), *result.baselines.items()]
    if per_word:
        rows += [(f"  {word}", scores) for word, scores in sorted(result.per_word.items())]
    say_table([["", *map(_TITLES.__getitem__, metrics)], *(row(*cells) for cells in rows)], "l" + "r" * len(metrics))
    if missing := result.missing:
        more = ", ... (--json lists them all)" if len(missing) > _MISSING_SHOWN else ""
        say(f"Words that the {system} lacks ({len(missing):,}): {', '.join(missing[:_MISSING_SHOWN])}{more}")
