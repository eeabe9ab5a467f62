"""Arguments and options that several commands share."""

from typing import Annotated

import typer

ModelPath = Annotated[str, typer.Argument(metavar="MODEL", help="A model folder.")]
ModelOut = Annotated[str, typer.Option("--out", metavar="MODEL", help="The model folder to publish to.")]
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders or globs of dumps or text.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
ConfigFile = Annotated[str | None, typer.Option("--config", metavar="FILE", help="A TOML file of settings.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting; repeatable.")]
Master = Annotated[str | None, typer.Option(metavar="URL", help="The Spark master. Default: all local cores.")]
Force = Annotated[
    bool, typer.Option("--force", help="Override a guard whose message names this. Inputs are still spared.")
]
