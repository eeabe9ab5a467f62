import errno
import io
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pyarrow import fs

from wsd_spark import locations, retries, storage
from wsd_spark.errors import WsdError
from wsd_spark.locks import locked


@pytest.fixture(params=["local", "remote"])
def root(request, tmp_path, monkeypatch):
    """A folder by its path, or by a URI whose file system Arrow keeps in memory."""
    if request.param == "local":
        return str(tmp_path)
    filesystem = fs._MockFileSystem()
    monkeypatch.setattr(storage, "open_store", lambda _scheme, bucket: (filesystem, bucket))
    return "hdfs://bucket"


def test_names_are_literal_and_folders_are_made(root):
    uri = locations.join(root, "a b", "100%20 é#1?.json")
    storage.write_json(uri, {"word": "é"})
    assert storage.read_json(uri) == {"word": "é"}
    assert [entry.uri for entry in storage.entries(root, recursive=True)] == [f"{root}/a b", uri]


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(root):
    uri = locations.join(root, "file")
    storage.write_bytes(uri, b"earlier")
    with pytest.raises(KeyboardInterrupt), storage.open_write(uri) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert storage.read_bytes(uri) == b"earlier"
    assert [entry.uri for entry in storage.entries(root)] == [uri]


def test_what_is_missing_is_empty_and_can_be_deleted(root):
    missing = locations.join(root, "missing")
    storage.delete(missing)
    assert storage.stat(missing) is None
    assert storage.entries(missing) == []


def test_a_move_replaces_its_target_and_a_deletion_takes_a_whole_folder(root):
    for name in "a/old", "b/new":
        storage.write_bytes(locations.join(root, name), name.encode())
    storage.move(f"{root}/b/new", f"{root}/a/old")
    assert storage.read_bytes(f"{root}/a/old") == b"b/new"
    storage.delete(f"{root}/a")
    assert [locations.name(entry.uri) for entry in storage.entries(root, recursive=True)] == ["b"]


@pytest.mark.parametrize(("start", "stop"), [(0, None), (2, 4), (3, 99), (9, None)])
def test_an_array_is_numpys_own_format_and_can_be_read_in_part(root, start, stop):
    uri, array = locations.join(root, "a.npy"), np.arange(30, dtype=np.float32).reshape(6, 5).T
    storage.write_array(uri, array)
    assert np.array_equal(np.load(io.BytesIO(storage.read_bytes(uri))), array)
    rows = storage.read_array(uri, start, stop)
    assert np.array_equal(rows, array[start:stop])
    assert not rows.flags.writeable


def test_an_array_that_is_cut_short_is_refused(root):
    uri = locations.join(root, "a.npy")
    storage.write_array(uri, np.arange(100))
    storage.write_bytes(uri, storage.read_bytes(uri)[:-1])
    with pytest.raises(ValueError, match="cut short"):
        storage.read_array(uri, 0, 1)


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    storage.write_bytes(str(tmp_path / "link"), b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("location", "folder", "path"),
    [
        ("data/a/b", "data/", "a/b"),
        ("link/a", "./data", "a"),
        ("data/x/..", "link", ""),
        ("data-2/a", "data", None),
        ("s3a://bucket//data/a", "s3://bucket/data/", "a"),
        ("s3://other/data/a", "s3://bucket/data", None),
    ],
)
def test_a_place_is_known_however_it_is_spelt(tmp_path, monkeypatch, location, folder, path):
    monkeypatch.chdir(tmp_path)
    os.mkdir("data")
    os.symlink("data", "link")
    assert locations.path_within(location, folder) == path


@pytest.mark.parametrize(
    ("error", "n_attempts"),
    [
        (ConnectionResetError(errno.ECONNRESET, "reset"), 3),
        (OSError("AWS Error SLOW_DOWN"), 3),
        (OSError(errno.ENOSPC, "full"), 1),
        (FileNotFoundError(errno.ENOENT, "missing"), 1),
        (OSError("bad magic bytes"), 1),
    ],
)
def test_only_a_failure_that_may_pass_is_tried_again(monkeypatch, error, n_attempts):
    monkeypatch.setattr(retries, "RETRY_SECONDS", (0, 0))
    attempts = []

    @retries.retried
    def fail():
        attempts.append(error)
        raise error

    with pytest.raises(type(error)):
        fail()
    assert len(attempts) == n_attempts


def test_a_lock_refuses_or_waits_until_it_is_free(tmp_path):
    def take(busy):
        with locked(str(tmp_path / "lock"), busy):
            return "taken"

    with ThreadPoolExecutor(1) as pool:
        with locked(str(tmp_path / "lock")):
            with pytest.raises(WsdError, match="In use"):
                take("In use.")
            waiting = pool.submit(take, None)
            with pytest.raises(TimeoutError):
                waiting.result(0.1)
        assert waiting.result(10) == "taken"
