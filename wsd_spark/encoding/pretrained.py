"""An encoder as a model folder and a work directory hold it."""

import hashlib
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.encoding.devices import chosen_device
from wsd_spark.errors import DamagedModelError, WsdError
from wsd_spark.model.groups import ArrayGroup, required
from wsd_spark.model.manifest import EncoderRecord
from wsd_spark.model.stored import Contents

if TYPE_CHECKING:
    from wsd_spark.encoding.network import Encoder


class EncoderArrays(ArrayGroup):
    """Each is a file of Hugging Face's, as bytes."""

    prefix = "encoder_"
    config = required(np.uint8)
    tokeniser = required(np.uint8)
    weights = required(np.uint8)  # safetensors, up to the layer that is used

    def digest(self) -> str:
        digest = hashlib.sha256()
        for name in self.names():
            digest.update(self.source[name].data)
        return digest.hexdigest()


class Pretrained(NamedTuple):
    record: EncoderRecord
    arrays: Mapping[str, Array]
    place: str = ""  # where they were read from

    @classmethod
    def of_model(cls, contents: Contents) -> "Pretrained":
        assert contents.manifest.encoder is not None
        return cls(contents.manifest.encoder, contents.arrays, contents.uri)

    def added_to(self, contents: Contents) -> Contents:
        return contents.noting(encoder=self.record).adding({name: self.arrays[name] for name in EncoderArrays.names()})

    def checked(self) -> EncoderArrays:
        """Other weights would give wrong senses with full confidence."""
        stored = EncoderArrays(self.arrays)
        if stored.digest() != self.record.digest:
            raise DamagedModelError(
                f"The encoder in {self.place} is not the copy of {self.record.name} that was recorded: its digest "
                "differs.\nCopy that folder again, or delete it and rebuild."
            )
        return stored


def require_transformers() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise WsdError(
            "An encoder needs PyTorch and transformers, on the driver and on executors.\n"
            'In the project\'s folder, run: pip install ".[encoder]"'
        )


_running: dict[tuple[str, str], "Encoder"] = {}


def encoder_of(pretrained: Pretrained) -> "Encoder":
    """The latest one stays loaded, so that a worker's tasks share it, and so do a model's versions."""
    require_transformers()
    from wsd_spark.encoding.network import Encoder

    key = pretrained.record.digest, chosen_device()
    if (encoder := _running.get(key)) is None:
        _running.clear()
        encoder = _running[key] = Encoder(pretrained, key[1])
    return encoder
