"""The parts of a model meet only at the scorer's seam."""

import numpy as np
import pytest

import wsd_spark
from tests.samples import publish_words
from wsd_spark.arrays import BOUNDARY, owners
from wsd_spark.errors import ModelError
from wsd_spark.evaluation import pseudowords
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.evaluation.sets import Instance, LabelledSet, occurrence
from wsd_spark.model import window_scorer
from wsd_spark.model.model import Model
from wsd_spark.model.scorer import Targets, sampled_targets
from wsd_spark.opening import model_of
from wsd_spark.senses.occurrences import windows_at
from wsd_spark.senses.posteriors import posteriors_of
from wsd_spark.text.marks import Stream
from wsd_spark.versions.predecessor import Predecessor


@pytest.fixture
def stored(tmp_path):
    return wsd_spark.load(publish_words(tmp_path / "m", ["a", "b", "c", "d"], split="words"))


class NextToken:
    """A word has its second sense before the token `b`, or in a text that ends in `!`."""

    def __init__(self, catalogue):
        self._catalogue = catalogue

    def posteriors(self, batch, targets):
        is_shouted = np.array([text.endswith("!") for text in batch.texts])[owners(batch.offsets)[targets.firsts]]
        is_second = is_shouted | (batch.tokens[targets.lasts + 1] == 1)
        senses, offsets = self._catalogue.of_words(targets.headwords)
        return posteriors_of(offsets, senses, np.eye(2)[is_second.astype(int)].ravel())

    def explain(self, batch, target):
        return self.posteriors(batch, target).chances, 1


def test_any_scorer_serves_queries_tags_evaluation_rebuilds_and_pseudo_words(stored):
    model = Model(stored.contents, stored.catalogue, stored.finder, NextToken(stored.catalogue))
    assert model.disambiguate("a", "a b").sense == "a#2"
    assert [[tag.sense for tag in tags] for tags in model.tag(["a x b", "c!"])] == [["a#1", "b#1"], ["c#2"]]
    instances = [Instance(str(n), occurrence("a", text, 0), {text: 1.0}) for n, text in enumerate(["a!", "a."] * 5)]
    assert evaluate(model, LabelledSet("set", {"a": instances})).headline == 1
    windows = Stream.unmarked(np.int32([[2, 0, 1], [2, 0, 3]] * 6))
    assert Predecessor(model, [], model.catalogue.vocabulary).posteriors(0, windows)[:2].tolist() == [[0, 1], [1, 0]]
    assert pseudowords.score(model.scorer, [["x", "y"]], *windows, np.arange(12) % 2).headline == 1


def test_streams_windows_and_single_queries_agree(stored, monkeypatch):
    monkeypatch.setattr(window_scorer, "_WINDOWS_AT_ONCE", 7)
    text = "".join(np.random.default_rng(0).choice(["a ", "b ", "c ", "d ", "x ", "\n"], 200))
    batch = stored.finder.read([text])
    targets = stored.finder.find(batch)
    in_stream = stored.scorer.posteriors(batch, targets)
    windows = windows_at(Stream(batch.tokens, batch.marks), targets.firsts, 40)
    for found in (
        stored.scorer.posteriors(batch, targets._replace(are_literal=False)),
        stored.scorer.posteriors(*sampled_targets(windows)),
    ):
        assert found.offsets.tolist() == in_stream.offsets.tolist()
        assert found.chances == pytest.approx(in_stream.chances, abs=1e-4)
    alone = [stored.scorer.explain(batch, targets.take([index]))[0] for index in range(len(targets.headwords))]
    assert np.concatenate(alone) == pytest.approx(in_stream.chances, abs=1e-4)


def test_a_target_of_several_tokens_is_no_context_of_its_own(stored):
    stream = Stream.unmarked(np.int32([0, 1, 2, 3, 0, BOUNDARY]))
    assert windows_at(stream, np.array([1]), 2, np.array([3])).tokens.tolist() == [[-1, 0, 1, 0, -1]]
    phrase = stored.finder.read(["b x c d a"]), Targets(np.array([1]), np.array([3]), np.array([2]))
    expected = list(stored.disambiguate("c", "b c a").posterior.values())
    assert stored.scorer.posteriors(*phrase).chances == pytest.approx(expected, abs=1e-4)
    assert stored.scorer.explain(*phrase)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("entries", [{"kind": "graph"}, {"method": "later"}])
def test_a_model_of_a_later_kind_asks_for_an_upgrade(stored, entries):
    with pytest.raises(ModelError, match="Upgrade wsd_spark"):
        model_of(stored.contents.noting(**entries))
