"""Word-sense induction and disambiguation at Wikipedia scale."""

import os
from typing import TYPE_CHECKING

from wsd_spark.errors import InputError, ModelError, UnknownWordError, WsdError

if TYPE_CHECKING:
    from wsd_spark.model.model import Model

__version__ = "0.2.0"
__all__ = ["InputError", "ModelError", "UnknownWordError", "WsdError", "load"]


def load(location: str | os.PathLike[str]) -> "Model":
    """Open the current version of a model folder. Local arrays are memory-mapped, and no JVM starts."""
    import numpy  # noqa: F401  # from deep in a chain of imports, CPython takes half as long again to load it

    from wsd_spark.opening import open_model

    return open_model(location)
