"""Opening a model folder as the class that its manifest names."""

import os

from wsd_spark.errors import ModelError
from wsd_spark.model.folder import Contents, read_model
from wsd_spark.model.model import Model


def open_model(location: str | os.PathLike[str]) -> Model:
    return model_of(read_model(location))


def model_of(contents: Contents) -> Model:
    if contents.manifest["kind"] == "induced":
        return Model(contents)
    raise ModelError(f"{contents.uri} holds a kind of model that this release does not know. Upgrade wsd_spark.")
