"""The commands that ask a model something. None starts a JVM."""

from typing import TYPE_CHECKING, Annotated

import typer

import wsd_spark
from wsd_spark.cli.options import AsJson, ModelPath
from wsd_spark.cli.output import say, say_json, say_table, titled
from wsd_spark.terminal import note

if TYPE_CHECKING:
    from wsd_spark.model.results import Sense

Word = Annotated[str, typer.Argument(metavar="WORD")]
_NEIGHBOURS_SHOWN = 6


def senses(model: ModelPath, word: Word, as_json: AsJson = False) -> None:
    """Show a word's senses: prior, substitutes, nearest senses, typical context words and an example."""
    found = wsd_spark.load(model).senses(word)
    if as_json:
        say_json([sense._asdict() for sense in found])
    else:
        say_senses(found)


def say_senses(found: "list[Sense]") -> None:
    for sense in found:
        say(f"{titled(sense.key, sense.name)}  {sense.prior:.0%}  {'' if sense.gloss else sense.label}".rstrip())
        details = {
            "gloss": sense.gloss,
            "like": " ".join(sense.substitutes),
            "near": " ".join(sense.neighbours[:_NEIGHBOURS_SHOWN]),
            "context": " ".join(sense.context_words),
            "example": next(iter(sense.examples), ""),
        }
        for name, detail in details.items():
            if detail:
                say(f"    {name:9}{detail}")


def disambiguate(
    model: ModelPath,
    word: Word,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A sentence that holds the word.")],
    at: Annotated[int | None, typer.Option(help="Character offset of the occurrence. Default: the first.")] = None,
    pos: Annotated[str | None, typer.Option(help="A dictionary's part of speech: n, v, a, r or x.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show which sense a word has in a sentence."""
    loaded = wsd_spark.load(model)
    result = loaded.disambiguate(word, text, at, pos)
    found = loaded.senses(word)
    if as_json:
        say_json({**result._asdict(), "prior": {sense.key: sense.prior for sense in found}})
        return
    rows = [
        ["*" * (s.key == result.sense), titled(s.key, s.name), f"{s.prior:.2f}", f"{chance:.2f}", s.label]
        for s in found
        if (chance := result.posterior.get(s.key)) is not None
    ]
    say_table([["", "sense", "prior", "posterior", ""], *rows], "llrr")
    if result.has_evidence:
        fit = "" if result.fit is None else f". Fit: {result.fit:.2f}"
        note(f"Context words used: {result.n_context_words}{fit}")
    else:
        note("The model knows no word of the context, so there is no evidence: this is the prior.")


def info(model: ModelPath, as_json: AsJson = False) -> None:
    """Check a model's files, and show what it holds and how it was built."""
    from wsd_spark.model.facts import corpus_facts, size_facts

    loaded = wsd_spark.load(model)
    loaded.contents.verify()
    manifest = loaded.manifest
    facts = {"method": manifest.method, "version": manifest.version, "format": manifest.format, **size_facts(loaded)}
    if as_json:
        say_json(facts | manifest._replace(blocks=None).to_json())
        return
    facts |= corpus_facts(loaded)
    if manifest.encoder:
        facts |= {f"encoder.{key}": value for key, value in manifest.encoder._asdict().items() if value}
    if manifest.build:
        facts |= {f"training.{key}": value for key, value in manifest.build.settings["training"].items()}
    facts |= {f"{score.name} {score.headline_metric}": f"{score.headline:.3f}" for score in manifest.evaluation or []}
    say_table([name, f"{value:,}" if type(value) is int else str(value)] for name, value in facts.items())
