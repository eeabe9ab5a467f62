import shutil
from pathlib import Path

import pytest

import wsd_spark
from tests.planted import sentence


class Editing:
    """A copy of a model at `m`."""

    def __init__(self, sh):
        self._sh = sh

    @property
    def model(self):
        return wsd_spark.load("m")

    def __call__(self, text):
        Path("edits.toml").write_text(text)
        return self._sh("edit m edits.toml")

    def number(self, word, topic):
        return int(self.model.disambiguate(word, sentence(word, topic)).sense.rpartition("#")[2])


@pytest.fixture
def edit(sh, model_path):
    shutil.copytree(model_path, "m")
    return Editing(sh)
