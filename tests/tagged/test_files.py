import json
import os
import runpy
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import wsd_spark
from tests.samples import TEXTS, publish_words, write_texts
from wsd_spark import InputError, WsdError
from wsd_spark.corpus.readers import batches
from wsd_spark.locks import locked
from wsd_spark.pipeline.tagging import parts as tagging
from wsd_spark.tagged.concordance import concordance


def rows_of(model, texts=TEXTS):
    return [(f"d{n}", *one) for n, tags in enumerate(model.tag(texts)) for one in tags]


def read_rows(folder):
    return [tuple(row.values())[:6] for row in pq.read_table(folder).to_pylist()]


def content(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def source(tmp_path):
    return write_texts(tmp_path / "texts.jsonl")


def test_the_command_agrees_with_the_model_on_every_token(command, workers, model, model_path, source, tmp_path):
    code, out, _ = command("tag", model_path, source, "--out", tmp_path / "tags", "--set", "input.part_bytes=900")
    expected = rows_of(model)
    assert code == 0
    assert out == f"Wrote {len(expected)} tags for {len(TEXTS)} documents to {tmp_path / 'tags'}.\n"
    assert len(list((tmp_path / "tags").glob("part-*"))) > 1
    found = read_rows(tmp_path / "tags")
    assert [row[:5] for row in found] == [row[:5] for row in expected]
    assert [row[5] for row in found] == pytest.approx([row[5] for row in expected], abs=1e-5)
    assert not (tmp_path / "tags.work").exists()


def test_a_small_input_needs_no_java(ice_path, source, tmp_path):
    line = [Path(sys.executable).with_name("wsd-spark"), "tag", ice_path, source, "--out", tmp_path / "tags"]
    no_java = {"PATH": "", "JAVA_HOME": ""}
    subprocess.run(line, env=os.environ | no_java, check=True)
    assert read_rows(tmp_path / "tags") == rows_of(wsd_spark.load(ice_path))


def test_the_job_runs_the_command(workers, ice_path, source, tmp_path, monkeypatch):
    monkeypatch.setattr(
        sys, "argv", ["tag.py", ice_path, str(source), "--out", str(tmp_path / "tags"), "--word", "Bank"]
    )
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(Path(__file__).parents[2] / "jobs" / "tag.py"), run_name="__main__")
    assert read_rows(tmp_path / "tags") == [row for row in rows_of(wsd_spark.load(ice_path)) if row[3] == "bank"]


def test_offsets_slice_the_original_text_and_the_kept_one(tag, ice_path, source, tmp_path):
    tag(source, tmp_path / "tags")
    tags, texts = pd.read_parquet(tmp_path / "tags"), pd.read_parquet(tmp_path / "tags" / "_text").set_index("document")
    assert list(tags) == ["document", "start", "stop", "word", "sense", "probability", "uid", "name", "fit", "model"]
    assert len(tags) == texts["tags"].sum() > 100
    spell = wsd_spark.load(ice_path).tokeniser.word
    for row in tags.itertuples():
        original = TEXTS[int(row.document[1:])]
        assert spell(original[row.start : row.stop]) == row.word
        assert texts.text[row.document] == original


def test_only_confident_tags_are_kept(tag, adagram_path, source, tmp_path):
    everything = rows_of(wsd_spark.load(adagram_path))
    tag(source, tmp_path / "tags", model=adagram_path, min_probability=0.9)
    assert [row[:5] for row in read_rows(tmp_path / "tags")] == [row[:5] for row in everything if row[5] >= 0.9]
    assert min(row[5] for row in everything) < 0.9


def test_json_lines_hold_every_document_with_its_tags(tag, ice_path, source, tmp_path):
    tag(source, tmp_path / "tags", "jsonl")
    documents = list(map(json.loads, (tmp_path / "tags" / "part-00000-0000.jsonl").read_bytes().splitlines()))
    assert [(document["id"], document["text"]) for document in documents] == [(f"d{n}", t) for n, t in enumerate(TEXTS)]
    for document, tags in zip(documents, wsd_spark.load(ice_path).tag(TEXTS), strict=True):
        assert document["tags"] == [pytest.approx({**one._asdict(), "name": None, "fit": one.fit}) for one in tags]


@pytest.mark.parametrize("words", [None, ["bank"], ["winch"]])
def test_inline_text_changes_only_the_tagged_tokens(tag, ice_path, source, tmp_path, words):
    tag(source, tmp_path / "tags", "inline", words=words)
    expected = ""
    for text, tags in zip(TEXTS, wsd_spark.load(ice_path).tag(TEXTS), strict=True):
        for one in reversed([one for one in tags if not words or one.word in words]):
            text = text[: one.start] + one.sense + text[one.stop :]
        expected += text + "\n"
    assert (tmp_path / "tags" / "part-00000-0000.txt").read_bytes().decode() == expected


def test_inline_text_marks_what_only_looks_like_a_tag(tag, tmp_path):
    (tmp_path / "a.txt").write_text("rock#2 bank#3 is #1, é c# bank\n")
    tag(
        tmp_path / "a.txt",
        tmp_path / "tags",
        "inline",
        model=publish_words(tmp_path / "m", ["bank", "x"], split="words"),
    )
    assert (tmp_path / "tags" / "part-00000-0000.txt").read_text() == "rock\\#2 bank#1\\#3 is #1, é c# bank#1\n"


def test_inline_text_refuses_keys_that_an_underscore_would_make_the_same(tag, source, tmp_path):
    with pytest.raises(InputError, match="'new york#1' would then be another key"):
        tag(source, tmp_path / "tags", "inline", model=publish_words(tmp_path / "model", ["new_york", "new york"]))
    assert not (tmp_path / "tags").exists()


def test_a_corpus_with_no_known_word_gives_an_empty_table(tag, tmp_path):
    assert tag(write_texts(tmp_path / "a.jsonl", ["nothing known", "", None]), tmp_path / "tags")["tags"] == 0
    assert pd.read_parquet(tmp_path / "tags").shape == (0, 10)
    assert [entry.occurrences for entry in concordance(tmp_path / "tags", "bank")] == [0, 0]


def test_a_second_run_gives_the_same_bytes_and_leaves_nothing_stale(tag, source, tmp_path):
    tag(source, tmp_path / "fresh")
    tag(source, tmp_path / "used", "jsonl", part_bytes=500)
    tag(source, tmp_path / "used", part_bytes=500)
    (tmp_path / "used" / "notes.md").write_text("mine")
    tag(source, tmp_path / "used")
    assert content(tmp_path / "used") == {**content(tmp_path / "fresh"), "notes.md": b"mine"}


def test_two_runs_cannot_share_a_folder(tag, source, tmp_path):
    tag(source, tmp_path / "tags")
    with locked(str(tmp_path / "tags" / "_wsd-spark-tags.json")), pytest.raises(WsdError, match="Another run"):
        tag(source, tmp_path / "tags")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("texts.jsonl --out mine", "left alone"),
        ("texts.jsonl --out texts.jsonl", "left alone"),
        ("missing.txt --out tags", "missing.txt"),
        ("tags/_text --out tags", "would replace the input"),
        ("mine --out mine/tags --work-dir elsewhere", "inside the input"),
        ("texts.jsonl --out tags --word bnak", "Did you mean bank"),
        ("texts.jsonl --out tags --min-probability 90", "from 0 to 1"),
    ],
)
def test_a_bad_request_changes_nothing(command, tag, ice_path, source, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    tag(source, "tags")
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("bank")
    before = content(tmp_path)
    code, _, error = command("tag", ice_path, *arguments.split())
    assert code == 2
    assert message in error
    assert content(tmp_path) == before


def test_a_long_part_becomes_several_files_in_bounded_memory(tag, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(tagging, "MAX_GROUPS", 2)
    monkeypatch.setattr(batches, "BATCH_BYTES", 1 << 17)
    peaks, summaries = [], []
    for copies in 1, 4, 16:
        (tmp_path / "long.txt").write_bytes(corpus.read_bytes() * copies)
        tracemalloc.start()
        summaries.append(tag(tmp_path / "long.txt", tmp_path / "tags"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(summaries[2]["files"]) > 16
    assert pq.read_table(tmp_path / "tags", columns=["start"]).num_rows == 16 * summaries[0]["tags"]
    assert peaks[2] < 1.2 * peaks[1]
