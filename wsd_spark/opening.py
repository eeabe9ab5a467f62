"""Composing a model from what is stored. An induced model opens without the code of named senses."""

import os

from wsd_spark.encoding.scorer import EncoderScorer
from wsd_spark.errors import ModelError
from wsd_spark.methods.table import METHODS
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.finder import WordFinder
from wsd_spark.model.folder import read_model
from wsd_spark.model.layout import InflectionArrays
from wsd_spark.model.manifest import Kind
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents


def open_model(location: str | os.PathLike[str]) -> Model:
    return model_of(read_model(location))


def model_of(contents: Contents) -> Model:
    manifest = contents.manifest
    if manifest.kind == Kind.induced and manifest.method in METHODS:
        catalogue = Catalogue(contents)
        finder = WordFinder(manifest.tokeniser, catalogue.headwords, InflectionArrays.within(contents.arrays))
        return Model(contents, catalogue, finder, METHODS[manifest.method].scorer(contents, catalogue))
    if manifest.kind in (Kind.lexicon, Kind.tagger):
        from wsd_spark.dictionary.scorer import fitted_scorer, named_model
        from wsd_spark.supervised.scorer import NetworkScorer

        if manifest.encoder:
            return named_model(contents, EncoderScorer)
        return named_model(contents, fitted_scorer if manifest.kind == Kind.lexicon else NetworkScorer)
    raise ModelError(f"{contents.uri} holds a kind of model that this release does not know. Upgrade wsd_spark.")
