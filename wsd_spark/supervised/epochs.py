"""Training the network, with early stopping on a split of the labels."""

import copy
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch

from wsd_spark.arrays import Array, owners, rarity, shares, unit
from wsd_spark.config.dictionary import TaggerSettings, TrainSettings
from wsd_spark.errors import WsdError
from wsd_spark.supervised.contexts import N_RESERVED, Choices, Contexts, batches_by_length
from wsd_spark.supervised.network import Network

_FEWEST_HELD_OUT = 20
_MOST_AVERAGINGS = 20  # in an epoch, as each goes through the whole word table
_AVERAGE_EVERY, _AVERAGED = 30, 0.2
"""The weights that are kept are a moving average: every so many steps, over about this share of the steps so far."""


class LabelledTargets(NamedTuple):
    contexts: Contexts
    choices: Choices
    right: Array  # for each target, which of its word's senses are right answers

    def take(self, chosen: Array) -> "LabelledTargets":
        choices = self.choices.take(chosen)
        return LabelledTargets(self.contexts.take(chosen), choices, self.right[chosen, : choices.sizes.max(initial=1)])

    def counts(self, n_senses: int) -> Array:
        targets, places = np.nonzero(self.right)
        return np.bincount(self.choices.starts[targets] + places, 1 / self.right.sum(axis=1)[targets], n_senses)


class Start(NamedTuple):
    """What a network is made from."""

    vectors: Array
    word_counts: Array
    sense_offsets: Array
    pseudo_counts: Array  # added to each sense's labels to make its prior


class Trained(NamedTuple):
    arrays: dict[str, Array]
    epochs: int
    curve: list[dict[str, float]]


def train(examples: LabelledTargets, start: Start, settings: TrainSettings, report: Callable[[str], None]) -> Trained:
    tagger = settings.tagger
    random = np.random.default_rng(settings.seed)
    examples = examples.take(np.flatnonzero(examples.choices.sizes > 1))
    paragraphs, paragraph_of = np.unique(examples.contexts.paragraphs[:, 0], return_inverse=True)
    is_held = (random.permutation(len(paragraphs)) < int(tagger.held_out * len(paragraphs)))[paragraph_of]
    best = Trained({}, tagger.epochs, [])
    if is_held.sum() >= _FEWEST_HELD_OUT:
        networks = _epochs(examples.take(np.flatnonzero(~is_held)), start, settings)
        best = _stop_early(networks, examples.take(np.flatnonzero(is_held)), tagger, report)
        if not tagger.refit:
            return best
    elif tagger.held_out:
        report("There are too few labels to hold some out, so training does not stop early.")
    report(f"Training on all {len(is_held):,} labels of ambiguous words for {best.epochs} epochs.")
    network, _ = next(islice(_epochs(examples, start, settings), best.epochs - 1, None))
    return best._replace(arrays=network.arrays())


def _stop_early(
    networks: Iterator[tuple[Network, float]],
    held: LabelledTargets,
    settings: TaggerSettings,
    report: Callable[[str], None],
) -> Trained:
    """The epoch with the least Brier score, which is steadier than accuracy and less hurt by outliers than the loss."""
    best = Trained({}, 0, [])
    best_score = np.inf
    for epoch, (network, loss) in enumerate(islice(networks, settings.epochs), 1):
        chances = network.posteriors(held.contexts, held.choices)
        accuracy = float(held.right[np.arange(len(chances)), chances.argmax(axis=1)].mean())
        score = float(np.mean((1 - (chances * held.right).sum(axis=1)) ** 2 + (chances**2 * ~held.right).sum(axis=1)))
        best.curve.append({"loss": loss, "accuracy": accuracy, "brier": score})
        report(f"Epoch {epoch}: loss {loss:.3f}; held out, accuracy {accuracy:.3f} and Brier score {score:.3f}")
        if score < best_score:
            best = Trained(copy.deepcopy(network.arrays()), epoch, best.curve)
            best_score = score
        elif epoch - best.epochs >= settings.patience:
            break
    return best


def _epochs(examples: LabelledTargets, start: Start, settings: TrainSettings) -> Iterator[tuple[Network, float]]:
    """The averaged network and the mean loss after each epoch, without end."""
    tagger = settings.tagger
    random = np.random.default_rng(settings.seed)
    torch.manual_seed(settings.seed)
    device = "cuda" if tagger.device == "auto" and torch.cuda.is_available() else "cpu"
    network = _new_network(examples, start, tagger, random).to(device)
    average = copy.deepcopy(network)
    optimisers = _optimisers(network, tagger)
    n_averaged = 0
    while True:
        losses = []
        batches = batches_by_length(examples.contexts, tagger.batch_size, random)
        for step, batch in enumerate(batches, 1):
            losses.append(_step(network, examples.take(batch), optimisers))
            if (len(batches) - step) % max(_AVERAGE_EVERY, len(batches) // _MOST_AVERAGINGS) == 0:
                for mean, latest in zip(average.parameters(), network.parameters(), strict=True):
                    mean.data.lerp_(latest.data, 1 / (1 + _AVERAGED * n_averaged))
                n_averaged += 1
        if not np.isfinite(losses).all():
            raise WsdError("Training diverged. Lower tagger.learning_rate.")
        yield average, float(np.mean(losses))


def _step(network: Network, batch: LabelledTargets, optimisers: list[torch.optim.Optimizer]) -> float:
    """With several right answers, the loss is that of choosing any of them."""
    log_chances = network(batch.contexts, batch.choices)
    is_wrong = torch.tensor(~batch.right, device=log_chances.device)
    loss = -log_chances.masked_fill(is_wrong, -torch.inf).logsumexp(dim=1).mean()
    network.zero_grad()
    loss.backward()
    for optimiser in optimisers:
        optimiser.step()
    return loss.item()


def _new_network(
    examples: LabelledTargets, start: Start, settings: TaggerSettings, random: np.random.Generator
) -> Network:
    """Vectors are scaled to values of variance 1. The output starts as the prior."""
    size = start.vectors.shape[1]
    rarities = np.pad(rarity(start.word_counts), (N_RESERVED, 0))
    vectors = unit(np.vstack([random.normal(size=(N_RESERVED, size)), start.vectors])) * size**0.5
    counts = examples.counts(len(start.pseudo_counts)) + start.pseudo_counts
    log_priors = np.log(shares(counts, owners(start.sense_offsets))).astype(np.float32)
    return Network(vectors.astype(np.float32), rarities, log_priors, settings)


def _optimisers(network: Network, settings: TaggerSettings) -> list[torch.optim.Optimizer]:
    """The two large tables change only in the rows that a batch uses."""
    tables: list[dict[str, Any]] = [
        {"params": [network.senses.weight]},
        {"params": [network.words.weight], "lr": settings.vector_rate},
    ]
    shared = [*network.readers.parameters(), *network.hidden.parameters()]
    return [
        torch.optim.Adam(shared, settings.learning_rate, fused=True),
        torch.optim.SparseAdam(tables[: 2 if settings.vector_rate else 1], settings.learning_rate),
    ]
