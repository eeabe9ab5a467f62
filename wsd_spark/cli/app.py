"""The commands of wsd-spark, and how their failures end."""

import os
import sys
from collections.abc import Sequence

import typer

from wsd_spark.cli import building, evaluate, queries, text
from wsd_spark.cli.output import note
from wsd_spark.errors import WsdError

app = typer.Typer(
    help="Induce the senses of words from a corpus, and tag text with them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(building.build)
app.command()(text.text)
app.command()(queries.info)
app.command()(queries.senses)
app.command()(queries.disambiguate)
app.command()(evaluate.evaluate)
app.command()(evaluate.score)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="wsd-spark")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would fail again as it exits
    except (WsdError, OSError, MemoryError) as error:
        note(f"Error: {error or 'Out of memory.'}")
        sys.exit(error.exit_code if isinstance(error, WsdError) else 1)
