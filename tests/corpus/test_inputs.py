import bz2
import gzip
import lzma
import pickle
import random

import pyarrow as pa
import pytest
from pydantic import ValidationError

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus import files, spans
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError

LINES = ["The bank of the river.", "Zürich  has\tbanks.", "Москва"]
TEXT = "\n".join(LINES) + "\n"
COMPRESSORS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.mark.parametrize("name", ["_part.txt", ".x", "a[1].txt", "my corpus, v2.txt", "2024-01-01T00:00.txt", "a%20b"])
def test_a_named_file_is_read_whatever_its_name(read, save, name):
    corpus = read(save(name, TEXT))
    assert corpus["text"] == LINES
    assert corpus["id"] == [f"{name}:{line}" for line in (1, 2, 3)]


def test_bookkeeping_in_a_folder_is_passed_over_and_listed(read, save, tmp_path):
    others = [".DS_Store", "_SUCCESS", "x-multistream-index.txt.bz2"]
    for name in others:
        save(name, b"\0")
    save("AA/_part.txt", TEXT)
    (tmp_path / "z-loop").symlink_to(tmp_path)
    corpus = read(tmp_path)
    assert corpus["text"] == LINES
    assert corpus.plan.passed_over == [str(tmp_path / name) for name in [*others, "z-loop"]]


def test_files_folders_and_globs_mix_and_each_file_is_read_once(read, save, tmp_path):
    for name in "a/1.txt", "b/2.txt", "b/c/3.txt", "b/c/4.md":
        save(name, name)
    corpus = read(tmp_path / "b/**/*.txt", tmp_path / "a", tmp_path / "a/1.txt")
    assert corpus["id"] == ["b/2.txt:1", "b/c/3.txt:1", "a/1.txt:1"]


@pytest.mark.parametrize(
    ("name", "cause"), [("no", "does not exist"), ("*.csv", "matches no"), ("", "no file to read")]
)
def test_nothing_to_read_is_an_error(read, save, tmp_path, name, cause):
    save("_SUCCESS", "")
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


def test_tiny_files_share_a_part_and_a_batch(read, save, tmp_path):
    for index in range(200):
        save(f"{index:03}.txt", "a b c" * (index > 0))
    corpus = read(tmp_path)
    assert [len(batch) for batch in corpus.batches] == [199]
    assert corpus.tally.skipped == {"empty file": 1}
    assert pickle.loads(pickle.dumps(corpus.plan.parts)) == corpus.plan.parts[:1]


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_compressed_files_are_read_through_every_stream(read, save, ending):
    assert read(save(f"corpus.txt.{ending}", COMPRESSORS[ending](TEXT.encode()) * 2))["text"] == LINES * 2


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_an_archive_cut_anywhere_is_an_error(read, save, ending):
    packed = COMPRESSORS[ending](TEXT.encode())
    for size in *range(0, len(packed), 5), len(packed) - 1, len(packed) + 20:
        with pytest.raises(InputError, match=rf"cut\.{ending} cannot be read"):
            read(save(f"cut.{ending}", (packed * 2)[:size]))


@pytest.mark.parametrize("width", [1, 12])
def test_a_damaged_bz2_file_is_never_misread(read, save, width):
    packed = bz2.compress(TEXT.encode()) * 3
    n_errors = 0
    for at in range(len(packed)):
        try:
            assert read(save("a.bz2", packed[:at] + b"U" * width + packed[at + width :]))["text"] == LINES * 3
        except InputError:
            n_errors += 1
    assert n_errors > 0.8 * len(packed)


@pytest.mark.parametrize("saved", [TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), "\ufeff" + TEXT, TEXT[:-1]])
def test_line_ends_and_byte_order_marks_change_nothing(read, save, saved, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 1)
    corpus = read(save("a.txt", saved))
    assert corpus["text"] == LINES
    assert (corpus.tally.documents, corpus.tally.skipped) == (3, {})


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_needs_the_setting(read, save, encoding):
    path = save("old.txt", "Un café.\nÉté\n".encode(encoding))
    with pytest.raises(InputError, match=r"(?s)old\.txt .*input\.encoding"):
        read(path)
    assert read(path, encoding=encoding, part_bytes=3)["text"] == ["Un café.", "Été"]


def test_an_unknown_encoding_is_refused():
    with pytest.raises(ValidationError, match="not a text encoding"):
        InputSettings(encoding="base64")


@pytest.mark.parametrize(("name", "cause"), [("a.bin", "is binary"), ("a.tar", "archive"), ("a.pdf", "not text")])
def test_binary_files_are_refused(read, save, name, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(save(name, bytes(range(100))))


@pytest.mark.parametrize("part_bytes", [1, 2, 7, 40])
def test_split_text_has_every_line_once_under_an_id_that_finds_it(read, save, part_bytes, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 5)
    rng = random.Random(part_bytes)
    lines = ["é" * rng.choice([0, 1, 2, 30]) for _ in range(40)]
    path = save("a.txt", "\r\n".join(lines) + "\r\n")
    corpus = read(path, part_bytes=part_bytes)
    assert corpus["text"] == list(filter(None, lines))
    assert corpus.tally.skipped == {"blank line": lines.count("")}
    for id_, text in zip(corpus["id"], corpus["text"], strict=True):
        place, line = id_.split(":")
        assert (
            path.read_bytes()[int(place.partition("@")[2] or 0) :].split(b"\n")[int(line) - 1].decode() == text + "\r"
        )


def test_a_line_longer_than_a_part_is_whole_up_to_the_limit(read, save, monkeypatch):
    line = "word " * 600_000 + "last"
    path = save("a.txt", line)
    assert read(path, part_bytes=500_000)["text"] == [line]
    monkeypatch.setattr(spans, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(InputError, match="over 1 MiB"):
        read(path)


DOC = (
    '<doc id="7" url="https://x.example?curid=7" title="A &quot;B&quot;">\nA "B"\n\nAT&amp;T grew.\n\n1 < 2.\n</doc>\n'
)


@pytest.mark.parametrize("part_bytes", [3, 50, 10**6])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_wikiextractor_documents(read, save, part_bytes, line_end):
    empty = '<doc id="8" url="" title="C">\nC\n\n</doc>\n'
    corpus = read(save("wiki_00", ((DOC + empty) * 3).replace("\n", line_end)), part_bytes=part_bytes)
    assert corpus["id"] == ["7"] * 3
    assert corpus["title"] == ['A "B"'] * 3
    assert corpus["text"] == ["AT&T grew.\n1 < 2."] * 3
    assert corpus.tally.skipped == {"no text": 3}


def test_broken_wikiextractor_files_are_reported(read, save):
    assert read(save("wiki_00", DOC + "stray\n" + DOC)).tally.bad == 1
    with pytest.raises(InputError, match="wiki_00 ends inside a document"):
        read(save("wiki_00", DOC + DOC[:-9]))


def test_tallies_add_up_and_survive_json():
    first, second = Tally(documents=99), Tally(documents=1)
    first.reject("broken", "a.csv, line 3")
    second.skip("redirect", 2)
    first.add(Tally.from_json(second.to_json()))
    assert Tally.from_json(first.to_json()).lines() == [
        "Documents read: 100",
        "Skipped, redirect: 2",
        "Skipped, broken: 1",
        "Bad record at a.csv, line 3: broken",
    ]
    first.check(InputSettings())
    with pytest.raises(InputError, match=r"(?s)1 of 101 .*a\.csv, line 3.*input\.max_bad_share"):
        first.check(InputSettings(max_bad_share=0.005))


def test_real_text_files(read, data):
    path = data / "languages" / "frwiki-leads.txt.gz"
    assert read(path)["text"] == gzip.decompress(path.read_bytes()).decode().rstrip("\n").split("\n")
    corpus = read(data / "wikiextractor")
    assert corpus["text"][0].startswith("April is the fourth month")
    assert corpus.tally.documents + corpus.tally.skipped["no text"] == 60
