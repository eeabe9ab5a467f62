"""How AdaGram scores a prototype against a context."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wsd_spark.arrays import Array, frozen, runs
from wsd_spark.senses.rules import Context, Rule, log_sigmoid
from wsd_spark.text.marks import Stream


@dataclass(frozen=True)
class TreeRule(Rule):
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
        starts = self.path_offsets[context.words]
        steps = self.path_steps[runs(starts, self.path_offsets[context.words + 1] - starts)]
        nodes, bits = np.divmod(steps, 2)
        return log_sigmoid(vectors @ self.nodes[nodes].T * (1 - 2 * bits)).sum(axis=1)

    def kernel_rule(self, stream: Stream, positions: Array) -> Any:
        from wsd_spark.kernels import scoring, simd, tree

        paths = tree.Paths(frozen(self.path_offsets), frozen(self.path_steps))
        visits = tree.no_visits(paths, self.window, self._depth, self.first_word)
        return scoring.ByTree(simd.rows(frozen(self.nodes)), paths, self.window, visits, np.zeros_like(visits.times))

    @cached_property
    def _depth(self) -> int:
        return int(np.diff(self.path_offsets).max())
