"""Opening a model folder as the class that its manifest names."""

import os

from wsd_spark.errors import ModelError
from wsd_spark.model.fitted import FittedModel
from wsd_spark.model.folder import read_model
from wsd_spark.model.model import Model
from wsd_spark.model.stored import Contents
from wsd_spark.model.supervised import SupervisedModel

_KINDS: dict[str, type[Model]] = {"induced": Model, "lexicon": FittedModel, "tagger": SupervisedModel}


def open_model(location: str | os.PathLike[str]) -> Model:
    return model_of(read_model(location))


def model_of(contents: Contents) -> Model:
    if kind := _KINDS.get(contents.manifest["kind"]):
        return kind(contents)
    raise ModelError(f"{contents.uri} holds a kind of model that this release does not know. Upgrade wsd_spark.")
