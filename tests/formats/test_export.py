import gzip

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

import wsd_spark
from tests.samples import publish_words
from wsd_spark import InputError
from wsd_spark.formats.word2vec import read_word2vec
from wsd_spark.text.tokeniser import Tokeniser


@pytest.mark.parametrize("name", ["senses.txt", "senses.bin"])
def test_gensim_loads_every_sense_and_finds_the_same_neighbours(command, model, model_path, tmp_path, name):
    assert command("export", model_path, "--format", "word2vec", "--out", tmp_path / name)[0] == 0
    vectors = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name.endswith("bin"))
    assert vectors.index_to_key == model.catalogue.keys
    assert np.array_equal(vectors.vectors, model.vectors.matrix)
    for key, ours in zip(vectors.index_to_key, model.most_similar(vectors.index_to_key), strict=True):
        theirs = [cosine for _, cosine in vectors.most_similar(key)]
        assert [cosine for _, cosine in ours] == pytest.approx(theirs, abs=1e-5)
        assert [vectors.similarity(key, other) for other, _ in ours] == pytest.approx(theirs, abs=1e-5)
    keys, read = read_word2vec(str(tmp_path / name), Tokeniser(), print)
    assert keys == model.catalogue.keys
    assert np.array_equal(read, model.vectors.matrix)


def test_parquet_holds_the_inventory_and_the_vectors(command, model, model_path, tmp_path):
    assert command("export", model_path, "--format", "parquet", "--out", tmp_path / "s.parquet")[0] == 0
    frame, inventory = pd.read_parquet(tmp_path / "s.parquet"), model.inventory()
    assert np.array_equal(np.stack(frame.pop("vector")), model.vectors.matrix)
    assert frame.pop("name").isna().all()
    del inventory["name"]
    assert frame.map(lambda v: tuple(v) if isinstance(v, np.ndarray) else v).to_dict() == inventory.to_dict()


def test_a_hash_survives_everywhere_and_word2vec_refuses_a_space_that_would_clash(command, tmp_path):
    words = ["c", "c#", "c#1", "#", "zürich"]
    for name, own in ("hashes", words), ("spaces", [*words, "new york", "new_york"]):
        path, keys = publish_words(tmp_path / name, own), [f"{word}#{n}" for word in own for n in (1, 2)]
        command("export", path, "--format", "parquet", "--out", f"{path}.parquet")
        command("export", path, "--format", "adagram", "--out", f"{path}.adagram")
        command("import", f"{path}.adagram", "--out", f"{path}.back")
        assert pd.read_parquet(f"{path}.parquet").key.tolist() == wsd_spark.load(f"{path}.back").catalogue.keys == keys
    command("export", tmp_path / "hashes", "--format", "word2vec", "--out", tmp_path / "hashes.txt")
    assert KeyedVectors.load_word2vec_format(tmp_path / "hashes.txt").index_to_key == keys[:-4]
    code, _, error = command("export", tmp_path / "spaces", "--format", "word2vec", "--out", tmp_path / "spaces.txt")
    assert code == 2, error
    assert "'new york#1'" in error
    assert not ((tmp_path / "spaces.txt").exists())


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [("adagram", "a", "Only an AdaGram model"), ("parquet", "", "is a folder"), ("word2vec", "a.gz", "compressed")],
)
def test_an_impossible_export_writes_nothing(command, ice_path, tmp_path, kind, name, message):
    code, _, error = command("export", ice_path, "--format", kind, "--out", tmp_path / name)
    assert code == 2, error
    assert message in error
    assert list(tmp_path.iterdir()) == []


def test_glove_files_are_read_and_the_first_spelling_wins(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"Bank 1 2\r\nbank 3 4\nrock 5 6"))
    words, vectors = read_word2vec(str(tmp_path / "a.txt.gz"), Tokeniser(), print)
    assert words == ["bank", "rock"]
    assert vectors.tolist() == [[1, 2], [5, 6]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b""),
        ("a.txt", b"2 2\na 1 2\n"),
        ("a.txt", b"a 1 2\nb 1\n"),
        ("a.txt", b"a nan"),
        ("a.bin", b"1 2\na 1"),
    ],
)
def test_broken_vector_files_are_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is not a word2vec file"):
        read_word2vec(str(tmp_path / name), Tokeniser(), print)
