"""What differs between stores, against stand-ins for Arrow's clients."""

import errno
import fcntl
import os

import pytest
from pyarrow import fs

from wsd_spark import retries, storage, stores
from wsd_spark.locks import locked


@pytest.fixture
def opened(monkeypatch):
    """The arguments that Arrow's clients get."""
    for name in stores.VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(fs, "S3FileSystem", dict)
    monkeypatch.setattr(fs, "HadoopFileSystem", lambda *arguments: arguments)
    monkeypatch.setattr(fs, "resolve_s3_region", lambda bucket: {"paris": "eu-west-3"}[bucket])
    monkeypatch.setattr(storage, "open_store", stores.open_store.__wrapped__)
    return storage.resolve


def test_a_bucket_is_opened_in_its_own_region(opened, monkeypatch):
    def unreachable(_):
        raise OSError("AWS Error NETWORK_CONNECTION")

    monkeypatch.setenv("AWS_REGION", "us-west-2")
    assert opened("s3a://paris/a")[0]["region"] == "eu-west-3"
    monkeypatch.setattr(fs, "resolve_s3_region", unreachable)
    assert opened("s3://paris/a")[0]["region"] == "us-west-2"


def test_the_endpoint_for_s3_comes_first_and_amazon_is_not_asked(opened, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", "http://127.0.0.1:2")
    assert opened("s3://own/a")[0]["endpoint_override"] == "http://127.0.0.1:2"


def test_hdfs_with_no_host_is_the_default_one_and_gets_hadoops_jars(opened, monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/hadoop").write_text('#!/bin/sh\necho "$1$2.jar"\n')
    (tmp_path / "bin/hadoop").chmod(0o755)
    monkeypatch.setenv("HADOOP_HOME", str(tmp_path))
    monkeypatch.setenv("CLASSPATH", "mine.jar")
    assert opened("hdfs:///senses/en") == (("default", 0), "/senses/en")
    assert os.environ["CLASSPATH"] == "classpath--glob.jar:mine.jar"


class Store:
    """A file system in memory, under another's name and with some of its methods failing."""

    def __init__(self, type_name, **failures):
        self.type_name, self._failures, self._files = type_name, failures, fs._MockFileSystem()

    def __getattr__(self, name):
        if name in self._failures:
            raise self._failures[name]
        return getattr(self._files, name)


def test_hdfs_that_does_not_answer_is_not_taken_for_empty(monkeypatch):
    monkeypatch.setattr(retries, "RETRY_SECONDS", ())
    monkeypatch.setattr(storage, "open_store", lambda *_: (Store("hdfs", open_input_file=failure), "root"))
    failure = FileNotFoundError(errno.ENOENT, "Opening HDFS file failed")
    assert not storage.exists("hdfs:///model")
    failure = OSError(255, "Opening HDFS file failed")
    for look in storage.exists, storage.entries:
        with pytest.raises(OSError, match="HDFS"):
            look("hdfs:///model")


def test_a_file_is_moved_on_an_azure_account_that_cannot_rename(monkeypatch):
    azure = Store("abfs", move=NotImplementedError())
    monkeypatch.setattr(storage, "open_store", lambda *_: (azure, "container"))
    azure.create_dir("container")
    azure.open_output_stream("container/a").close()
    storage.move("abfs://container/a", "abfs://container/b")
    assert [entry.uri for entry in storage.entries("abfs://container")] == ["abfs://container/b"]


def test_a_file_system_with_no_locks_does_without(monkeypatch, tmp_path):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", flock)
    entered = []
    for number in errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP:
        with locked(str(tmp_path / "lock"), "Busy."):
            entered.append(number)
    assert len(entered) == 3
    number = errno.EIO
    with pytest.raises(OSError, match="Input/output"), locked(str(tmp_path / "lock")):
        pass
