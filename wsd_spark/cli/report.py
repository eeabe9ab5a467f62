"""The `report` command."""

from typing import Annotated

import typer

import wsd_spark
from wsd_spark.cli.options import Force, ModelPath
from wsd_spark.cli.output import say_written


def report(
    model: ModelPath,
    out: Annotated[str, typer.Option("--out", metavar="FILE", help="The HTML file to write.")],
    words: Annotated[
        list[str] | None, typer.Option("--word", metavar="WORD", help="Show its examples too; repeatable.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="Ambiguous words that get examples.")] = 150,
    force: Force = False,
) -> None:
    """Write one offline HTML page that shows a model's senses."""
    from wsd_spark import locations
    from wsd_spark.model.folder import model_files
    from wsd_spark.outputs.destination import Destination
    from wsd_spark.report.page import write_report

    loaded = wsd_spark.load(model)
    title = locations.name(locations.absolute(model))
    n_words = write_report(loaded, title, Destination(out, model_files(model), force), words or [], top)
    say_written(f"Wrote {out}, with {n_words:,} words.", out)
