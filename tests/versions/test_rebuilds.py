"""A folder that is built again and again, as on a schedule."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import wsd_spark
from tests.files import content
from tests.planted import AMBIGUOUS, sentence, write_corpus
from wsd_spark import storage
from wsd_spark.methods.ice.rules import TEMPERATURES

BUILD = "build corpus.txt --out m"
METHODS = pytest.mark.parametrize("method", ["ice", "adagram"])


def corpus(**options):
    write_corpus(Path("corpus.txt"), **options)


def meanings(location="m", ambiguous=AMBIGUOUS):
    model = wsd_spark.load(location)
    asked = [(word, topic) for word, topics in ambiguous.items() for topic in topics]
    return {(word, topic): model.disambiguate(word, sentence(word, topic)).sense for word, topic in asked}


def lopsided(topic):
    """A corpus in which this is by far the commoner topic of *bank*."""
    lines = write_corpus(Path("corpus.txt")).read_text().splitlines()
    kept = [line for number, line in enumerate(lines) if number // 10 % 8 != 1 - topic or number % 2]
    Path("corpus.txt").write_text("\n".join(kept))


def version():
    return json.loads(Path("m/current.json").read_text())["versions"][0]


@METHODS
def test_keys_keep_their_meaning_unless_they_are_numbered_afresh(sh, method):
    lopsided(0)
    sh(f"{BUILD} --set method={method}")
    before = meanings()
    assert before["bank", 0] == "bank#1"
    lopsided(1)
    sh(f"{BUILD} --set method={method}")
    assert meanings() == before
    sh(f"{BUILD} --set method={method} --fresh")
    assert meanings()["bank", 0] == "bank#2"
    assert "up to date" in sh(f"{BUILD} --set method={method}")


@pytest.mark.parametrize("change", ["ice.ambiguous_below=-0.9", "seed=2", "method=adagram", "tokens.fold_case=false"])
def test_changed_settings_give_the_senses_of_a_fresh_build_under_the_old_numbers(sh, change):
    corpus()
    sh(BUILD)
    before = meanings()
    sh(f"{BUILD} --set {change}")
    sh(f"build corpus.txt --out fresh --set {change}")
    kept, fresh = wsd_spark.load("m"), wsd_spark.load("fresh")
    assert np.array_equal(kept.vectors.matrix, fresh.vectors.matrix)
    assert all(key == before[asked] for asked, key in meanings().items() if len(kept.senses(asked[0])) > 1)


def test_a_collapse_is_refused_and_words_that_return_get_their_numbers(sh):
    corpus()
    sh(BUILD)
    before, keys = meanings(), set(wsd_spark.load("m").inventory().key)
    corpus(n_documents=10)
    sh.fails(f"{BUILD} --previous m", "collapsed from 120,000 tokens to 1,000")
    for seed in 2, 3:  # until the good version is gone
        sh(f"{BUILD} --force --set seed={seed}")
    assert "rock" not in wsd_spark.load("m")
    corpus(seed=4)
    sh(BUILD)
    assert meanings() == before
    assert set(wsd_spark.load("m").inventory().key) == keys


def test_a_collapsed_vocabulary_is_refused(sh):
    corpus()
    sh(BUILD)
    sh.fails(f"{BUILD} --set vocabulary.max_size=20", "from 333 words to 20")
    Path("corpus.txt").write_text(Path("corpus.txt").read_text().replace("t", "x"))
    sh.fails(BUILD, "of the previous model's text")


@METHODS
def test_a_sense_that_vanishes_and_returns_gets_its_number_and_no_other_sense_does(sh, method):
    numbers = []
    for topics in (0, 1, 2), (0, 1), (0, 1, 4), (0, 1, 2):
        corpus(ambiguous=AMBIGUOUS | {"bank": topics})
        sh(f"{BUILD} --previous m --set method={method}")
        numbers.append(meanings(ambiguous={"bank": topics}))
    assert numbers[3] == numbers[0]
    assert numbers[2]["bank", 4] == "bank#4"


def test_a_sense_stays_when_added_text_takes_it_just_under_the_limit(sh):
    corpus()
    limit = "--previous m --set senses.min_prior=0.4"
    sh(f"{BUILD} {limit}")
    before, lines = meanings(), Path("corpus.txt").read_text().splitlines()
    Path("corpus.txt").write_text("\n".join(lines + [line for n, line in enumerate(lines) if n // 10 % 8 == 0]))
    sh(f"{BUILD} {limit}")
    assert meanings() == before


def test_a_version_that_was_rolled_back_stays_rejected(sh):
    corpus()
    sh(BUILD)
    good = version()
    corpus(seed=1)
    sh(BUILD)
    sh("rollback m")
    assert "rolled back" in sh(BUILD)
    corpus(seed=1)  # the same text in a new file
    shutil.rmtree("m.work")
    assert sh.json(BUILD)["status"] == "rejected"
    assert version() == good
    assert sh.json(f"{BUILD} --force")["status"] == "published"
    sh("rollback m")
    corpus(seed=2)
    assert sh.json(BUILD)["status"] == "published"


def test_undoing_a_rollback_rejects_nothing(sh):
    for seed in 0, 1:
        corpus(seed=seed)
        sh(BUILD)
    sh("rollback m")
    sh("rollback m")
    assert "up to date" in sh(BUILD)
    corpus(seed=0)
    assert "Published" in sh(BUILD)


def test_an_edit_that_keeps_the_size_and_time_is_seen_and_a_touch_is_not(sh):
    corpus()
    sh(BUILD)
    times = os.stat("corpus.txt")
    Path("corpus.txt").write_text(Path("corpus.txt").read_text().replace("bank", "bonk"))
    os.utime("corpus.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    sh(BUILD)
    assert "bonk" in wsd_spark.load("m")
    Path("corpus.txt").touch()
    assert "up to date" in sh(BUILD)


def test_other_defaults_or_another_release_are_a_change(sh, monkeypatch):
    corpus()
    sh(BUILD)
    monkeypatch.setitem(TEMPERATURES, "views", 0.2)
    assert "Published" in sh(BUILD)
    for module in "pipeline.build", "pipeline.incumbent", "pipeline.runtime.work":
        monkeypatch.setattr(f"wsd_spark.{module}.__version__", "99")
    assert "training" in sh.json(BUILD)["seconds"]


def test_missing_centroids_are_written_again_and_a_failure_keeps_the_old_ones(sh, monkeypatch):
    corpus()
    build = f"{BUILD} --set ice.write_centroids=centroids"
    sh(build)
    assert "up to date" in sh(build)
    shutil.rmtree("centroids")
    sh(build)
    before = content("centroids")
    assert any(name.endswith(".parquet") for name in before)
    monkeypatch.setattr(storage, "write_array", failing(errno.ENOSPC, storage.write_array, "priors"))
    sh.fails(f"{build} --set ice.restarts=2", "No space", code=1)
    assert content("centroids") == before


def test_a_stage_that_has_lost_a_file_is_done_again(sh):
    corpus()
    sh(f"{BUILD} --until training")
    next(Path("m.work/stages").glob("space-*/features.npy")).write_bytes(b"")
    assert "made again" in sh(BUILD)
    assert len(set(meanings().values())) == 8


def quoted(folder):
    """The files that hold three words of the corpus in a row, or a path."""
    lines = Path("corpus.txt").read_text().splitlines()
    phrases = [" ".join(line.split()[start : start + 3]).encode() for line in lines[:40] for start in range(0, 90, 9)]
    return [name for name, data in content(folder).items() if any(one in data for one in [*phrases, b"secret"])]


def test_a_private_rebuild_takes_the_text_out_of_earlier_versions(sh):
    corpus()
    sh(BUILD)
    before = meanings()
    assert quoted("m")
    sh(f"{BUILD} --set senses.examples=false")
    assert quoted("m") == []
    assert "another sense" not in sh("diff m")
    sh("rollback m")
    assert meanings() == before


def test_a_bad_record_is_not_quoted_in_the_model(sh):
    corpus()
    documents = [
        f'<doc id="{n}">\n{line}\n</doc>\n' for n, line in enumerate(Path("corpus.txt").read_text().split("\n"))
    ]
    Path("secret.txt").write_text("".join([*documents[:5], "a secret line\n", *documents[5:]]))
    assert "a secret line" in sh("build secret.txt --out m --set senses.examples=false")
    assert quoted("m") == []


def failing(number, function, part):
    def run(uri, *arguments, **options):
        if part in uri:
            raise OSError(number, os.strerror(number))
        return function(uri, *arguments, **options)

    return run


def test_a_version_that_cannot_be_deleted_waits_for_the_next_run(sh, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "delete", failing(errno.ENOTEMPTY, storage.delete, "/versions/"))
        for seed in range(3):
            corpus(seed=seed)
            sh(BUILD)
        assert len(os.listdir("m/versions")) == 3
        sh.fails(f"{BUILD} --set senses.examples=false", "still holds sentences", code=1)
    sh(f"{BUILD} --set senses.examples=false")
    assert len(os.listdir("m/versions")) == 2
    assert quoted("m") == []


def test_a_model_that_another_run_has_replaced_meanwhile_is_not_published(sh, monkeypatch):
    from wsd_spark.pipeline import build
    from wsd_spark.versions.publishing import roll_back

    for seed in range(2):
        corpus(seed=seed)
        sh(BUILD)
    assemble = build.assemble_model
    monkeypatch.setattr(build, "assemble_model", lambda *arguments: roll_back("m") and assemble(*arguments))
    sh.fails(f"{BUILD} --set senses.window=9", "has changed since this run began", code=1)


@pytest.mark.parametrize("name", ["example_text", "rule_features"])
def test_a_rebuild_repairs_a_damaged_model_and_keeps_its_keys(sh, name):
    lopsided(0)
    sh(BUILD)
    lopsided(1)
    sh(BUILD)
    before = meanings()
    damaged = Path(f"m/versions/{version()}/{name}.npy")
    damaged.write_bytes(damaged.read_bytes()[:-64] + b"\1" * 64)
    assert "Published" in sh(BUILD)
    assert meanings() == before


def test_keys_that_cannot_be_read_are_not_silently_replaced(sh):
    corpus()
    sh(BUILD)
    Path(f"m/versions/{version()}/manifest.json").write_text("{")
    sh.fails(BUILD, "--fresh")
    assert "Published" in sh(f"{BUILD} --fresh")


def test_a_gate_with_nothing_to_compare_does_not_pass(sh):
    corpus()
    Path("words.txt").write_text("kumquat\nzither\n")
    on_words = "--set publishing.max_drop=0.1 --set 'publishing.evaluate=[\"words.txt\"]'"
    assert "could not compare" in sh(f"{BUILD} {on_words}")
    sh.fails(f"{BUILD} {on_words} --set senses.window=9", "cannot compare", code=1)
    trial = "build corpus.txt --out trial --previous m --set publishing.max_drop=0.1 --set pseudowords.pairs=8"
    sh.fails(trial, "cannot compare", code=1)
    assert "could not compare" in sh(f"{trial} --force")


def test_a_dry_run_with_given_vectors_and_no_frames_forecasts_no_training(sh):
    corpus()
    Path("vectors.txt").write_text("".join(f"{word} 1 {len(word)}\n" for word in ("bank", "rock", "the")))
    forecast = sh.json(f"{BUILD} --dry-run --set ice.vectors=vectors.txt --set ice.weighting=published")
    assert forecast["epochs"] == forecast["rounds"] == 0
    assert forecast["words"] == 3


def bank(sh, topics, seed, options="", **more):
    """Rebuild with *bank* in these topics, and return its key in each."""
    corpus(seed=seed, ambiguous=AMBIGUOUS | {"bank": topics}, **more)
    sh(f"{BUILD} {options}")
    return {topic: key for (_, topic), key in meanings(ambiguous={"bank": topics}).items()}


@pytest.mark.parametrize("history", [[(), (0,)], [(), (1,)], [(0,), (1,)], [(1,), (0,)]], ids=str)
def test_a_word_that_is_left_with_one_sense_keeps_that_meanings_number(sh, history):
    first = bank(sh, (0, 1), 0)
    for seed, topics in enumerate([*history, (0, 1)], 1):
        assert bank(sh, topics, seed).items() <= first.items()


@pytest.mark.parametrize("topic", [0, 1])
def test_so_it_does_in_much_more_text(sh, topic):
    first = bank(sh, (0, 1), 0, n_documents=640)
    assert bank(sh, (topic,), 1, n_documents=2800) == {topic: first[topic]}


def test_a_sole_meaning_that_is_new_gets_a_new_number(sh):
    bank(sh, (0, 1), 0)
    assert bank(sh, (5,), 1) == {5: "bank#3"}


def test_naming_another_previous_model_still_protects_the_one_that_is_replaced(sh):
    corpus(n_documents=640)
    sh("build corpus.txt --out old")
    assert bank(sh, (0, 1, 4), 1, "--previous old")[4] == "bank#3"
    assert bank(sh, (0, 1, 6), 2, "--previous old")[6] == "bank#4"
    corpus(n_documents=400)
    sh.fails(f"{BUILD} --previous old", "collapsed from 120,000 tokens")


def two_builds(sh):
    """Returns the first one's version."""
    corpus()
    first = sh.json(BUILD)["version"]
    corpus(seed=1)
    sh(BUILD)
    return first


def zero(name):
    path = Path(f"m/versions/{version()}/{name}.npy")
    path.write_bytes(path.read_bytes()[:128].ljust(path.stat().st_size, b"\0"))


def test_an_older_version_that_is_named_as_previous_is_kept(sh):
    first = two_builds(sh)
    corpus(seed=2)
    sh(f"{BUILD} --previous m/versions/{first}")
    assert "up to date" in sh(f"{BUILD} --previous m/versions/{first}")


def test_rolling_back_to_a_private_model_takes_the_text_out_of_the_other(sh):
    corpus()
    sh(f"{BUILD} --set senses.examples=false")
    sh(BUILD)
    sh("rollback m")
    assert quoted("m") == []
    sh("rollback m")
    assert "Published" in sh(BUILD)
    assert wsd_spark.load("m").examples("bank")


def test_a_rollback_after_another_build_is_no_undoing(sh):
    two_builds(sh)
    sh(f"{BUILD} --set ice.write_centroids=centroids")
    next(Path("centroids").glob("part-*")).write_bytes(b"")
    assert "Published" in sh(f"{BUILD} --set ice.write_centroids=centroids")
    sh("rollback m")
    corpus(seed=2)
    sh(BUILD)
    sh("rollback m")
    assert sh.json(BUILD)["status"] == "rejected"


def test_a_rejection_outlasts_a_damaged_pointer(sh):
    good = two_builds(sh)
    sh("rollback m")
    Path("m/current.json").write_text("")
    assert sh.json(BUILD)["status"] == "rejected"
    assert version() == good
    zero("vectors")
    sh.fails(BUILD, "is damaged, and a model from this input")


def test_a_repair_keeps_the_whole_version_and_not_the_damaged_one(sh):
    first = two_builds(sh)
    zero("vectors")
    sh(BUILD)
    assert first in sh("rollback m")


def test_numbers_are_not_taken_from_an_older_version_that_lacks_the_latest(sh):
    two_builds(sh)
    zero("priors")
    sh.fails(BUILD, "--fresh")


def test_publishing_the_same_import_again_keeps_the_one_before(sh):
    for seed in 0, 1:
        corpus(seed=seed)
        sh("build corpus.txt --out source --set method=adagram")
        sh(f"export source --format adagram --out {seed}.adagram")
    sh("import 0.adagram --out m")
    first = version()
    for _ in range(2):
        sh("import 1.adagram --out m")
    assert first in sh("rollback m")


@pytest.mark.parametrize("folder", ["m", "."])
def test_centroids_around_the_model_are_refused_before_any_work(sh, folder):
    corpus()
    sh.fails(f"{BUILD} --set ice.write_centroids={folder}", "its own folder")
    assert not Path("m.work").exists()


def test_diff_lists_new_words_apart_from_new_senses_and_can_be_narrowed(sh, ice_path, tmp_path):
    changed = {"bank": (0, 1, 2), "rock": (2, 3), "bass": (4, 5), "novel": (6,)}
    sh(f"build {write_corpus(tmp_path / 'b.txt', ambiguous=changed)} --out m --previous {ice_path}")
    found = [(row["change"], row["key"]) for row in sh.json(f"diff {ice_path} m --min-change 0.5")]
    assert sorted(found) == [
        ("appeared", "bank#3"),
        ("lost word", "crane#1"),
        ("lost word", "crane#2"),
        ("new word", "novel#1"),
    ]
    narrowed = sh.json(f"diff {ice_path} m --word Bank --word novel")
    assert {row["key"] for row in narrowed} == {"bank#1", "bank#2", "bank#3", "novel#1"}
    assert [row["occurrences"] for row in narrowed] == sorted((row["occurrences"] for row in narrowed), reverse=True)
    sh.fails(f"diff {ice_path} m --word bnak", "does not know")
