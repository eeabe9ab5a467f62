import json
from pathlib import Path

import numpy as np
import pytest

from tests.planted import AMBIGUOUS, sentence
from wsd_spark.tagged.compare import compare


@pytest.fixture
def corpora(sh, ice_path):
    def write(name, seed, chance_of_first=None, n_documents=400, repeats=1, options=""):
        """Each document uses one sense of each word."""
        rng = np.random.default_rng(seed)
        lines = []
        for _ in range(n_documents):
            topics = {w: own[int(rng.random() > (chance_of_first or {}).get(w, 0.5))] for w, own in AMBIGUOUS.items()}
            text = "\n".join(sentence(word, topic, rng) for word, topic in topics.items() for _ in range(repeats))
            lines.append(json.dumps({"text": text}))
        Path(f"{name}.jsonl").write_text("\n".join(lines))
        sh(f"tag {ice_path} {name}.jsonl --out {name} {options}")

    return write


def test_a_planted_shift_comes_first_with_counts_and_examples(sh, corpora):
    corpora("a", 0)
    corpora("b", 1, {"rock": 0.9, "bass": 0.7})
    rock, bass = map(json.loads, sh("compare a b --json").splitlines()[:-1])
    assert (rock["word"], bass["word"]) == ("rock", "bass")
    assert rock["shift"] == pytest.approx(0.4, abs=0.07)
    assert np.sum([sense["counts"] for sense in rock["senses"]], axis=0).tolist() == [400, 400]
    assert [(line["corpus"], line["after"][1:3]) for line in rock["examples"]] == [("A", "td"), ("B", "tc")]
    assert "Flagged 2 of 4 words" in sh("compare a b")
    assert "may be chance" in sh("compare a b --word Bank")


def test_repeats_within_a_document_are_no_evidence(corpora):
    corpora("a", 0, {"rock": 0.3}, n_documents=8, repeats=100)
    corpora("b", 1, {"rock": 0.7}, n_documents=8, repeats=100)
    shifts = compare("a", "b")
    assert max(shift.shift for shift in shifts) > 0.2
    assert not any(shift.is_flagged for shift in shifts)


def test_a_small_corpus_that_lacks_a_rare_sense_is_not_flagged(corpora):
    corpora("a", 0, {"rock": 1}, n_documents=40)
    corpora("b", 1, {"rock": 0.98}, n_documents=2000)
    assert not compare("a", "b", ["rock"])[0].is_flagged


def test_corpora_that_cannot_be_compared_are_refused(sh, corpora, adagram_path):
    corpora("a", 0, n_documents=5)
    corpora("sure", 0, n_documents=5, options="--min-fit 0.1")
    corpora("rock", 0, n_documents=5, options="--word rock")
    sh(f"tag {adagram_path} a.jsonl --out other")
    sh.fails("compare a other", "different models")
    sh.fails("compare a sure", "different --min-fit")
    sh.fails("compare a rock --word bank", "'bank' was not tagged")
    sh.fails("compare a a --word loan", "no tags in one")
    sh.fails("compare a nowhere", "does not exist")
    assert [shift.word for shift in compare("a", "rock")] == ["rock"]
