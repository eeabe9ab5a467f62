"""The `build` command."""

from enum import StrEnum
from typing import Annotated

import typer

from wsd_spark.cli.options import AsJson, ConfigFile, Inputs, Master, ModelOut, Overrides
from wsd_spark.cli.output import say, say_json


class Stage(StrEnum):
    vocabulary = "vocabulary"
    training = "training"
    windows = "windows"
    senses = "senses"


WorkDir = Annotated[
    str | None, typer.Option(metavar="DIR", help="For checkpoints; executors must share it. Default: MODEL.work.")
]
Previous = Annotated[str | None, typer.Option(metavar="MODEL", help="Keep this model's sense numbers.")]
Until = Annotated[Stage | None, typer.Option(help="Stop after this stage. A later run goes on from there.")]


def build(
    inputs: Inputs,
    out: ModelOut,
    config: ConfigFile = None,
    overrides: Overrides = None,
    master: Master = None,
    work_dir: WorkDir = None,
    previous: Previous = None,
    until: Until = None,
    as_json: AsJson = False,
) -> None:
    """Induce senses from a corpus and publish them as a model. Run it again to resume."""
    from wsd_spark.config.loading import load_settings

    settings = load_settings(config, overrides)

    from wsd_spark.cli.progress import showing_progress
    from wsd_spark.pipeline.build import Request
    from wsd_spark.pipeline.build import build as run
    from wsd_spark.pipeline.workers import Workers

    with showing_progress() as progress, Workers(master) as workers:
        summary = run(Request(inputs, out, settings, work_dir, previous, until), workers, progress)
    if as_json:
        say_json(summary)
    elif summary["status"] == "published":
        seconds = summary["seconds"]["total"]
        say(f"Published {out}: {summary['words']:,} words with {summary['senses']:,} senses, in {seconds:.0f} s.")
    else:
        say(f"Stopped after the {until} stage." if until else f"{out} is up to date.")
