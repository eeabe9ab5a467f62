"""Damage is found in whatever a query reads, and nothing else is called damage."""

import errno
import json
import os
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

import wsd_spark
from tests.planted import sentence, write_corpus
from tests.samples import publish_words
from wsd_spark import retries, storage

QUERIES = {
    "example_text": "senses m bank",
    "component_vectors": f"disambiguate m bank '{sentence('bank', 0)}'",
    "rule_features": f"disambiguate m bank '{sentence('bank', 0)}'",
    "vectors": "report m --out report.html",
}


def zero(name):
    """All but the file's header."""
    version = json.loads(Path("m/current.json").read_text())["versions"][0]
    np.load(f"m/versions/{version}/{name}.npy", mmap_mode="r+")[:] = 0


@pytest.fixture(params=["built", "released"])
def m(request, sh, ice_path):
    if request.param == "built":
        shutil.copytree(ice_path, "m")
    else:  # with one checksum for each whole array
        with tarfile.open(Path(__file__).parents[1] / "released" / "format-1.tar.xz") as archive:
            archive.extractall(filter="data")
        os.rename("ice", "m")


@pytest.mark.parametrize("name", QUERIES)
def test_a_zeroed_array_is_found(sh, m, name):
    zero(name)
    sh.fails(QUERIES[name], f"damaged: {name}.npy")


def test_a_zeroed_array_of_any_size_is_found(sh):
    publish_words("m", [f"w{number}" for number in range(250_000)])
    zero("component_vectors")
    sh.fails("disambiguate m w7 'w7 w8'", "damaged: component_vectors.npy")


def test_vectors_are_checked_for_python_callers(m):
    zero("vectors")
    for query in "vector", "most_similar":
        with pytest.raises(wsd_spark.ModelError, match="damaged"):
            getattr(wsd_spark.load("m"), query)("bank")


def test_a_query_checks_only_the_blocks_that_it_reads(sh, ice_path, monkeypatch):
    from wsd_spark.outputs.destination import Destination
    from wsd_spark.versions.publishing import publish

    monkeypatch.setattr("wsd_spark.model.stored.BLOCK_BYTES", 256)
    model = wsd_spark.load(ice_path)
    version = publish(model.contents, Destination("m"))
    np.load(f"{version}/vectors.npy", mmap_mode="r+")[model.sense_id("bank#2"), 3] = 7
    assert np.array_equal(wsd_spark.load("m").vector("taaa"), model.vector("taaa"))
    with pytest.raises(wsd_spark.ModelError, match="damaged"):
        wsd_spark.load("m").vector("bank#2")


def test_a_changed_byte_in_a_tagged_corpus_is_found(sh, ice_path):
    Path("a.txt").write_text(sentence("bank", 0))
    sh(f"tag {ice_path} a.txt --out tagged")
    part = Path("tagged/part-00000-0000.parquet")
    part.write_bytes(part.read_bytes().replace(b"a.txt:1", b"a.txt:2"))
    sh.fails("concordance tagged bank", "damaged")


@pytest.fixture
def break_reading(monkeypatch):
    """Makes so many reads of the files with a name fail."""
    monkeypatch.setattr(retries, "RETRY_SECONDS", (0, 0))

    def start(name, times, error):
        left = iter(range(times))

        def unreliable(function):
            def run(uri):
                if uri.endswith(name) and next(left, None) is not None:
                    raise error
                return function(uri)

            return run

        for function in "open_read", "open_mapped":
            monkeypatch.setattr(storage, function, unreliable(getattr(storage, function)))

    return start


ERRORS = pytest.mark.parametrize(
    "error",
    [ConnectionResetError(errno.ECONNRESET, "Connection reset"), OSError("AWS Error SLOW_DOWN during GetObject: 503")],
    ids=["reset", "503"],
)


@ERRORS
@pytest.mark.parametrize("name", ["current.json", "manifest.json", "priors.npy"])
def test_a_passing_failure_is_retried_and_a_lasting_one_is_named(sh, ice_path, break_reading, name, error):
    break_reading(name, 1, error)
    assert "bank#2" in sh(f"senses {ice_path} bank")
    break_reading(name, 99, error)
    sh.fails(f"senses {ice_path} bank", str(error), code=1)


@ERRORS
def test_a_failure_while_publishing_drops_no_history(sh, adagram_path, break_reading, error):
    sh(f"export {adagram_path} --format adagram --out a")
    sh("import a --out m")
    before = Path("m/current.json").read_text()
    break_reading("current.json", 99, error)
    sh.fails("import a --out m --window 3", str(error), code=1)
    assert Path("m/current.json").read_text() == before


@ERRORS
def test_a_failure_to_read_the_corpus_is_not_blamed_on_it(sh, break_reading, error):
    write_corpus(Path("corpus.txt"), n_documents=10)
    break_reading("corpus.txt", 99, error)
    sh.fails("build corpus.txt --out m", str(error), code=1)
