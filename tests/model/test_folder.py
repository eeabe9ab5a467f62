import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wsd_spark
from wsd_spark import storage
from wsd_spark.errors import InputError, ModelError
from wsd_spark.model.folder import read_model
from wsd_spark.model.manifest import Manifest
from wsd_spark.model.stored import Contents
from wsd_spark.outputs.destination import Destination
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.versions import publishing
from wsd_spark.versions.publishing import roll_back


def publish(contents, out):
    return publishing.publish(contents, Destination(out))


def contents(value):
    return Contents(Manifest("induced", "ice", Tokeniser()), {"values": np.full(3, value, np.int64)})


def current(folder):
    return read_model(folder).arrays["values"][0]


def test_the_previous_version_is_kept_and_older_ones_go(tmp_path):
    for value in 1, 2, 2**31 + 3:
        publish(contents(value), str(tmp_path))
    assert current(tmp_path) == 2**31 + 3
    assert len(list((tmp_path / "versions").iterdir())) == 2
    roll_back(str(tmp_path))
    assert current(tmp_path) == 2


def test_an_open_model_outlives_its_files(tmp_path):
    publish(contents(1), str(tmp_path))
    opened = read_model(tmp_path)
    for value in 2, 3:
        publish(contents(value), str(tmp_path))
    assert opened.arrays["values"][0] == 1


def test_a_failure_while_publishing_leaves_the_old_model(tmp_path, monkeypatch):
    publish(contents(1), str(tmp_path))
    monkeypatch.setattr(storage, "write_json", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        publish(contents(2), str(tmp_path))
    assert current(tmp_path) == 1


def test_publishing_repairs_a_damaged_pointer(tmp_path):
    publish(contents(1), str(tmp_path))
    (tmp_path / "current.json").write_text("{")
    publish(contents(2), str(tmp_path))
    assert current(tmp_path) == 2
    roll_back(str(tmp_path))
    assert current(tmp_path) == 1


def test_a_folder_of_other_files_is_never_written_to(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for out in tmp_path, tmp_path / "thesis.txt":
        with pytest.raises(InputError, match="left alone"):
            publish(contents(1), str(out))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("thesis.txt", "mine")]


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    manifest = Path(publish(contents(1), str(tmp_path)), "manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(ModelError, match="newer wsd_spark"):
        read_model(tmp_path)


def answers(folder):
    model = wsd_spark.load(folder)
    return model.tag(["taaa bank tbaa rock tcab"]), model.senses("bank"), model.most_similar("bank", 3)


def test_a_damaged_file_gives_an_error_or_makes_no_difference(model, tmp_path):
    publish(model.contents, str(tmp_path))
    expected, files = answers(tmp_path), sorted(path for path in tmp_path.rglob("*") if path.is_file())

    @given(st.sampled_from(files), st.integers(0, 200) | st.integers(0, 10**6), st.integers(0, 255))
    def check(path, place, flip):
        whole = path.read_bytes()
        place %= len(whole)
        path.unlink()  # open models have the old file mapped
        path.write_bytes(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :] if flip else whole[:place])
        try:
            assert answers(tmp_path) == expected
        except ModelError as error:
            assert str(tmp_path) in str(error)
        finally:
            path.unlink()
            path.write_bytes(whole)

    check()
