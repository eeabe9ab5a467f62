"""The commands of wsd-spark, and how their failures end."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from wsd_spark.cli.interrupts import interrupts_never_lost
from wsd_spark.errors import WsdError
from wsd_spark.terminal import note

_INTERRUPTED = 130
_MODULES = {
    "build": "build",
    "demo": "demo",
    "text": "text",
    "info": "queries",
    "senses": "queries",
    "disambiguate": "queries",
    "tag": "tags",
    "concordance": "tags",
    "compare": "compare",
    "report": "report",
    "evaluate": "evaluate",
    "score": "evaluate",
    "edit": "edit",
    "diff": "versions",
    "rollback": "versions",
    "import": "conversions",
    "export": "conversions",
    "fit-lexicon": "dictionary",
    "link": "dictionary",
    "train-tagger": "dictionary",
}


def _app(wanted: Sequence[str]) -> typer.Typer:
    """With only the command that is wanted, if that is known, since each takes time to set up."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="Induce the senses of words from a corpus, and tag text with them.")(lambda: None)
    for name in [name for name in wanted if name in _MODULES] or _MODULES:
        function = "import_model" if name == "import" else name.replace("-", "_")
        app.command(name)(getattr(import_module(f"wsd_spark.cli.{_MODULES[name]}"), function))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    atexit.register(gc.freeze)  # or Python would spend up to 0.1 s on collecting garbage as it ends
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with interrupts_never_lost():
            _app(arguments[:1])(arguments, prog_name="wsd-spark")
    except (WsdError, OSError, MemoryError) as error:
        note(f"Error: {str(error) or 'Out of memory.'}")
        sys.exit(error.exit_code if isinstance(error, WsdError) else 1)
    except (KeyboardInterrupt, SystemExit) as ending:
        if isinstance(ending, SystemExit) and ending.code != _INTERRUPTED:  # Typer's answer to Ctrl-C
            raise
        note("Interrupted.")
        sys.exit(_INTERRUPTED)
