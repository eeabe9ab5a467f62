"""Running an encoder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from safetensors.torch import load
from transformers import MODEL_MAPPING, AutoConfig

from wsd_spark.arrays import Array
from wsd_spark.encoding import quantised, skipping
from wsd_spark.encoding.devices import VARIABLE
from wsd_spark.encoding.pieces import PieceBatch, Splitter
from wsd_spark.encoding.pretrained import Pretrained
from wsd_spark.encoding.quiet import quietly
from wsd_spark.encoding.sentences import Sentences
from wsd_spark.errors import InputError, WsdError

LOADING: dict[str, Any] = {"attn_implementation": "eager", "dtype": torch.float32}
"""A configuration could otherwise name an attention kernel, which is code from the hub."""
POOLER = "pooler"  # it reads the first piece alone
_LONGEST = 256  # pieces in a row
_SPARE_POSITIONS = 2  # RoBERTa counts from 2
_ON_CPU, _ON_GPU = 512, 16384  # pieces in a batch
_PROBE = Sentences(["a b c d e", "f g h"], np.array([0, 1]), np.array([4, 2]), np.array([5, 3]))


class Encoder:
    """An occurrence's *state* is the mean of its pieces' vectors in the last layer that is kept."""

    def __init__(self, pretrained: Pretrained, device: str) -> None:
        stored = pretrained.checked()
        self._record = pretrained.record
        self._device = device
        config = AutoConfig.for_model(**json.loads(stored.config.tobytes()))
        longest = min(_LONGEST, getattr(config, "max_position_embeddings", np.inf) - _SPARE_POSITIONS)
        self._splitter = Splitter(str(stored.tokeniser.data, "utf-8"), config.pad_token_id or 0, int(longest))
        kind: Any = MODEL_MAPPING[type(config)]
        with quietly():
            weights = load(stored.weights.tobytes())
            self._network = kind.from_pretrained(None, config=config, state_dict=weights, **LOADING)
        if hasattr(self._network, POOLER):
            setattr(self._network, POOLER, None)
        self.hardware = self._place()

    def _place(self) -> str:
        """Returns words for where and how it runs."""
        if self._device != "cpu":
            with _explaining_memory():
                self._network.half().to(self._device)
            return f"{torch.cuda.get_device_name(self._device)}, in float16"
        linear_layers = [name for name, layer in self._network.named_modules() if isinstance(layer, torch.nn.Linear)]
        if in_integers := quantised.is_fast_here():
            quantised.quantise(self._network, linear_layers)
        (probe,) = self._splitter.batches(_PROBE, _ON_CPU)
        skipping.skip_unread_pieces(self._network, linear_layers, lambda: self._run(probe))
        return f"the CPU, in {'int8' if in_integers else 'float32'}"

    def states(self, sentences: Sentences) -> Array:
        """A row of float16 for each target."""
        states = np.zeros((len(sentences.owners), self._record.size), np.float16)
        if not len(states):
            return states
        with _explaining_memory():
            for batch in self._splitter.batches(sentences, _ON_CPU if self._device == "cpu" else _ON_GPU):
                states[batch.targets] = self._run(batch).half().cpu().numpy()
        if not np.isfinite(states).all():
            raise InputError(f"The states of {self._record.name} overflow half precision. Choose another model.")
        return states

    @torch.inference_mode()
    def _run(self, batch: PieceBatch) -> torch.Tensor:
        ids, is_real, _, members, offsets = (torch.from_numpy(array).to(self._device) for array in batch)
        skipping.wanted.set(members.unique())
        vectors = self._network(input_ids=ids, attention_mask=is_real).last_hidden_state.flatten(0, 1)
        return torch.nn.functional.embedding_bag(members, vectors, offsets, mode="mean")


@contextmanager
def _explaining_memory() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # CUDA and cuBLAS fail in their own ways, before PyTorch's allocator can
        if not any(sign in str(error) for sign in ("out of memory", "ALLOC_FAILED")):
            raise
        raise WsdError(
            "The GPU has too little free memory for the encoder. Run fewer tasks on it (raise "
            f"spark.task.resource.gpu.amount), choose a smaller model, or set {VARIABLE}=cpu."
        ) from None
