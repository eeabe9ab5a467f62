"""The network of Kågebäck and Salomonsson (2016): two readers, a shared hidden layer, and a softmax for each word.

The hidden layer also sees the target's own form and the mean vector of a wide window. With those, the readers need
only the target's sentence.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsd_spark.arrays import Array
from wsd_spark.config.dictionary import TaggerSettings
from wsd_spark.supervised.contexts import (
    PLACEHOLDER,
    Choices,
    Contexts,
    Side,
    batches_by_length,
    sides_of,
    surroundings,
)

_BATCH = 512
_HALF_WEIGHT_AT = 10  # the distance in tokens at which a word counts half in the mean vector
_FORM_SCALE, _TOPIC_SCALE = 0.3, 0.7  # word vectors have values of variance 1, and would drown the readers' states
_SCORE_SCALE = 0.3  # below 1, so that a word's senses move away from their priors slowly


class Network(nn.Module):
    rarities: Tensor
    log_priors: Tensor

    def __init__(self, vectors: Array, rarities: Array, log_priors: Array, settings: TaggerSettings) -> None:
        super().__init__()
        size = vectors.shape[1]
        cell = {"lstm": nn.LSTM, "gru": nn.GRU}[settings.cell]
        self.settings = settings
        self.words = nn.Embedding.from_pretrained(torch.tensor(vectors), freeze=not settings.vector_rate, sparse=True)
        self.readers = nn.ModuleList(cell(size, settings.units, batch_first=True) for _ in range(2))
        self.hidden = nn.Linear(2 * settings.units + 2 * size, settings.hidden)
        self.senses = nn.Embedding.from_pretrained(torch.zeros(len(log_priors), settings.hidden), False, sparse=True)
        self.register_buffer("rarities", torch.tensor(rarities))
        self.register_buffer("log_priors", torch.tensor(log_priors))

    def forward(self, contexts: Contexts, choices: Choices) -> Tensor:
        """A row of log posteriors for each target, padded with minus infinity."""
        states = map(self._read, self.readers, sides_of(contexts, self.settings.window))
        form = self._embed(self._tensor(contexts.stream[contexts.firsts]))
        features = self._drop(torch.cat([*states, form * _FORM_SCALE, self._topic(contexts)], dim=1))
        hidden = self._drop(self.hidden(features))
        places = np.arange(choices.sizes.max())
        is_sense = places < choices.sizes[:, None]
        targets, columns = map(self._tensor, np.nonzero(is_sense))
        rows = self._tensor(choices.starts)[targets] + columns
        scores = (self.senses(rows) * hidden.index_select(0, targets)).sum(dim=1) * _SCORE_SCALE + self.log_priors[rows]
        return scores.new_full(is_sense.shape, -torch.inf).index_put((targets, columns), scores).log_softmax(dim=1)

    def _read(self, reader: nn.Module, side: Side) -> Tensor:
        states, _ = reader(self._embed(self._drop_words(self._tensor(side.runs))))
        return states.flatten(0, 1).index_select(0, self._tensor(side.rows * side.runs.shape[1] + side.steps))

    def _topic(self, contexts: Contexts) -> Tensor:
        reach = self.settings.topic_window
        vectors = self.words.weight.detach()
        if not reach:
            return vectors.new_zeros(len(contexts.firsts), vectors.shape[1])
        ids = self._drop_words(self._tensor(surroundings(contexts, reach)))
        distances = (torch.arange(2 * reach, device=ids.device) - reach + 0.5).abs()
        weights = self.rarities[ids] / (1 + distances / _HALF_WEIGHT_AT)
        total = functional.embedding_bag(ids, vectors, mode="sum", per_sample_weights=weights)
        return functional.normalize(total) * vectors.shape[1] ** 0.5 * _TOPIC_SCALE

    def _embed(self, ids: Tensor) -> Tensor:
        vectors = self.words(ids)
        return vectors + self.settings.noise * torch.randn_like(vectors) if self.training else vectors

    def _drop_words(self, ids: Tensor) -> Tensor:
        if not self.training:
            return ids
        return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < self.settings.word_dropout, PLACEHOLDER)

    def _drop(self, values: Tensor) -> Tensor:
        return functional.dropout(values, self.settings.dropout, self.training)

    def _tensor(self, indices: Array) -> Tensor:
        return torch.tensor(indices, dtype=torch.int64, device=self.rarities.device)

    @torch.inference_mode()
    def posteriors(self, contexts: Contexts, choices: Choices) -> Array:
        """A row for each target, padded with zeros."""
        self.eval()
        result = np.zeros((len(choices.sizes), choices.sizes.max(initial=1)), np.float32)
        result[:, 0] = 1
        ambiguous = np.flatnonzero(choices.sizes > 1)
        for batch in batches_by_length(contexts.take(ambiguous), _BATCH):
            chosen = ambiguous[batch]
            chances = self(contexts.take(chosen), choices.take(chosen)).exp().cpu().numpy()
            result[chosen, : chances.shape[1]] = chances
        return result

    def arrays(self) -> dict[str, Array]:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}


def network_of(arrays: Mapping[str, Array], settings: TaggerSettings) -> Network:
    network = Network(arrays["words.weight"], arrays["rarities"], arrays["log_priors"], settings)
    network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    return network
