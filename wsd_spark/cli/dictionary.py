"""The commands for senses that have names: a dictionary's, or a user's own labels."""

from typing import TYPE_CHECKING, Annotated

import typer

import wsd_spark
from wsd_spark.cli.options import AsJson, ConfigFile, Force, ModelOut, ModelPath, Overrides
from wsd_spark.cli.output import say, say_json, say_table, titled
from wsd_spark.errors import InputError
from wsd_spark.terminal import note

if TYPE_CHECKING:
    from wsd_spark.dictionary.link import Link
    from wsd_spark.model.manifest import FitRecord, TrainingRecord

_GLOSS_SHOWN = 60


def fit_lexicon(
    model: ModelPath,
    lexicon: Annotated[
        list[str],
        typer.Argument(
            metavar="LEXICON...",
            help="WordNet's folder, a SALDO file, a table of senses, or a WN-LMF file and those that it requires.",
        ),
    ],
    out: ModelOut,
    config: ConfigFile = None,
    overrides: Overrides = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Split a model's word vectors into one vector for each sense of a dictionary."""
    from wsd_spark.config.dictionary import FitSettings
    from wsd_spark.config.loading import load_settings
    from wsd_spark.dictionary.fit import fit_model
    from wsd_spark.dictionary.readers.any_format import read_lexicon
    from wsd_spark.model.folder import model_files
    from wsd_spark.outputs.destination import Destination, files_of
    from wsd_spark.versions.publishing import Maker, check_destination, publish

    settings = load_settings(config, overrides, FitSettings)
    lexicon_files = [file for location in lexicon for file in files_of(location)]
    destination = Destination(out, [*model_files(model), *lexicon_files, *filter(None, [config])], force)
    check_destination(destination, Maker.lexicon)
    source = wsd_spark.load(model)
    network = read_lexicon(*lexicon, language=settings.lexicon.language)
    contents = fit_model(source, network, settings.lexicon, note)
    publish(contents, destination)
    _say_published(out, contents.manifest.fit, as_json)


def link(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model of induced senses.")],
    dictionary: Annotated[str, typer.Argument(metavar="FITTED", help="What fit-lexicon made of that model.")],
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORD]...", help="Default: all shared words.")] = None,
    new: Annotated[bool, typer.Option("--new", help="List only the senses with no link, clearest first.")] = False,
    min_similarity: Annotated[
        float, typer.Option(min=-1, max=1, help="A sense that is less like every dictionary sense gets no link.")
    ] = 0.35,
    edits: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write an edits file that names each sense after its link.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Link each induced sense to a dictionary sense, or list it as a candidate for a new one."""
    from wsd_spark.dictionary.link import link_senses, new_senses
    from wsd_spark.edits.from_links import write_names
    from wsd_spark.model.folder import model_files
    from wsd_spark.outputs.destination import Destination

    links = link_senses(wsd_spark.load(model), wsd_spark.load(dictionary), words or None, min_similarity)
    if edits:
        write_names(links, Destination(edits, [*model_files(model), *model_files(dictionary)], force, "--edits"))
    unlinked = new_senses(links, min_similarity)
    shown = unlinked if new else links
    if as_json:
        for one in shown:
            say_json(one._asdict())
    else:
        say_table([["sense", "count", "", "link", "confidence", "similarity", ""], *map(_link_cells, shown)], "lrllrr")
    note(f"Senses with no link: {len(unlinked):,} of {len(links):,}.")


def train_tagger(
    paths: Annotated[list[str], typer.Argument(metavar="LABELLED...", help="Labelled sets, or folders of them.")],
    out: ModelOut,
    vectors: Annotated[
        str | None, typer.Option(metavar="MODEL_OR_FILE", help="For a BLSTM: a model, or a word2vec or GloVe file.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FOLDER", help="A pretrained Transformer, to use instead.")
    ] = None,
    fallback: Annotated[
        str | None, typer.Option(metavar="FITTED", help="A model from fit-lexicon, for the senses with no labels.")
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train a tagger on sentences with sense labels: a BLSTM over word vectors, or on a pretrained encoder."""
    from wsd_spark.config.dictionary import TrainSettings
    from wsd_spark.config.loading import load_settings
    from wsd_spark.encoding.source import read_pretrained
    from wsd_spark.evaluation.datasets import read_training_sets
    from wsd_spark.formats.given_vectors import read_word_vectors
    from wsd_spark.model.folder import model_files
    from wsd_spark.outputs.destination import Destination, files_of
    from wsd_spark.supervised.encoder_tagger import train_on_states
    from wsd_spark.supervised.requirement import require_torch
    from wsd_spark.supervised.train_tagger import train_model
    from wsd_spark.versions.publishing import Maker, check_destination, publish

    if bool(vectors) == bool(encoder):
        raise InputError("Give either --vectors, for a BLSTM, or --encoder.")
    settings = load_settings(config, overrides, TrainSettings)
    if encoder and settings.tagger.model_fields_set:
        note("The settings under tagger are the BLSTM's, and have no effect with --encoder.")
    if vectors:
        require_torch()
    models = [file for model in filter(None, [vectors, fallback]) for file in model_files(model)]
    weights = files_of(encoder) if encoder else []
    destination = Destination(out, [*paths, *models, *weights, *filter(None, [config])], force)
    check_destination(destination, Maker.tagger)
    datasets = read_training_sets(paths, note)
    labelled = [(one.occurrence, list(one.gold)) for dataset in datasets for one in dataset.instances]
    lexicon = wsd_spark.load(fallback) if fallback else None
    if encoder:
        contents = train_on_states(labelled, read_pretrained(encoder), lexicon, settings, note)
    else:
        given = read_word_vectors(str(vectors), settings.language, note)
        contents = train_model(labelled, given, lexicon, settings, note)
    publish(contents, destination)
    _say_published(out, contents.manifest.training, as_json, f", from {len(labelled):,} labels")


def _say_published(out: str, record: "FitRecord | TrainingRecord | None", as_json: bool, more: str = "") -> None:
    assert record is not None
    if as_json:
        say_json({"out": out, **record._asdict()})
    else:
        say(f"Published {out}: {record.words:,} words with {record.senses:,} senses{more}.")


def _link_cells(link: "Link") -> list[str]:
    count = f"{link.count_in_corpus:,}"
    confidence = f"{link.confidence:.2f}" if link.target else ""
    gloss = link.gloss[:_GLOSS_SHOWN]
    return [
        titled(link.sense, link.name),
        count,
        link.label,
        link.target or "none",
        confidence,
        f"{link.similarity:.2f}",
        gloss,
    ]
