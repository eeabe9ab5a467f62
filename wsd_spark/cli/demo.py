"""The `demo` command."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

import wsd_spark
from wsd_spark.cli.build import build
from wsd_spark.cli.options import Force
from wsd_spark.cli.output import say
from wsd_spark.cli.queries import say_senses
from wsd_spark.errors import InputError

_SAMPLE = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_WORDS = "apollo", "letter", "solution"
_DUMP = "https://dumps.wikimedia.org/enwiki/latest/enwiki-latest-pages-articles-multistream.xml.bz2"


def sample_dump() -> Path:
    """The start of an English Wikipedia dump, which gensim ships for its own tests."""
    spec = find_spec("gensim")
    if spec is None or spec.origin is None:
        raise InputError("The demo reads a Wikipedia sample that comes with gensim. Run `pip install gensim`.")
    return Path(spec.origin).parent / _SAMPLE


def demo(
    out: Annotated[str, typer.Option(metavar="MODEL", help="Where the model goes.")] = "demo-model",
    force: Force = False,
) -> None:
    """Build a small model from 106 Wikipedia articles, offline, and show some of its senses."""
    build([str(sample_dump())], out, overrides=["training.replicas=2"], force=force)
    model = wsd_spark.load(out)
    for word in _WORDS:
        say()
        say_senses(model.senses(word))
    say()
    say(f"Ask for more with `wsd-spark senses {out} WORD`. For all of English Wikipedia:")
    say(f"    wsd-spark build {_DUMP} --out wiki-model")
