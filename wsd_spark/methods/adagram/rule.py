"""How AdaGram scores a prototype against a context."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, frozen, runs
from wsd_spark.senses.rules import Context, WindowRule, likeliest_vector, log_sigmoid
from wsd_spark.text.marks import Stream

_RIDGE = 4.0  # holds a prototype from a few sentences near its word's


@dataclass(frozen=True)
class TreeRule(WindowRule):
    """AdaGram's: Σ log p(context word | component) under the hierarchical softmax."""

    name = "tree"
    nodes: Array
    path_offsets: Array
    path_steps: Array  # each is 2 · node + bit
    first_word: int = 0  # more frequent words than this are no context: subsampling kept most of them out of training

    def is_context(self, word: int, target: int) -> bool:
        return word >= self.first_word

    @cached_property
    def shape(self) -> tuple[int, int]:
        n_words = len(self.path_offsets) - 1
        steps = self.path_steps
        in_order = self.path_offsets[0] == 0 and (np.diff(self.path_offsets) > 0).all()
        in_range = len(self.nodes) <= n_words and 0 <= steps.min() <= steps.max() < 2 * len(self.nodes)
        if not (in_order and in_range and self.path_offsets[-1] == len(steps)):
            raise ValueError("its tree is broken")
        return n_words, self.nodes.shape[1]

    def scores(self, vectors: Array, context: Context) -> Array:
        return log_sigmoid(vectors @ self._turns(context.words).T).sum(axis=1)

    def component_for(self, contexts: Sequence[Context], induced: Array) -> Array:
        turns = self._turns(np.concatenate([context.words for context in contexts]))
        return likeliest_vector(turns, np.ones(len(turns)), induced.mean(axis=0), _RIDGE)

    def _turns(self, words: Array) -> Array:
        """The nodes on the words' paths, each with the sign of the way that is taken there."""
        starts = self.path_offsets[words]
        nodes, bits = np.divmod(self.path_steps[runs(starts, self.path_offsets[words + 1] - starts)], 2)
        return self.nodes[nodes] * (1 - 2 * bits[:, None]).astype(np.float32)

    def kernel_rule(self, stream: Stream, positions: Array) -> Any:
        from wsd_spark.kernels import scoring, simd, tree

        paths = tree.Paths(frozen(self.path_offsets), frozen(self.path_steps))
        visits = tree.no_visits(paths, self.window, self._depth, self.first_word)
        slopes = np.zeros_like(visits.times[None])
        return scoring.ByTree(simd.rows(frozen(self.nodes)), paths, self.window, visits, slopes)

    @cached_property
    def _depth(self) -> int:
        return int(np.diff(self.path_offsets).max())
