import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from wsd_spark.model.groups import LazyArrays
from wsd_spark.model.layout import ExampleArrays, SenseArrays
from wsd_spark.model.manifest import Manifest


def released_manifests():
    with tarfile.open(Path(__file__).parents[1] / "released" / "format-1.tar.xz") as archive:
        return [json.load(archive.extractfile(name)) for name in archive.getnames() if name.endswith("manifest.json")]


def test_a_released_manifest_loses_nothing_by_being_typed():
    stored = released_manifests()
    assert {manifest["kind"] for manifest in stored} == {"induced", "lexicon", "tagger"}
    assert [Manifest.from_json(manifest).to_json() for manifest in stored] == stored


def test_entries_of_a_later_release_are_passed_over():
    stored = next(manifest for manifest in released_manifests() if "build" in manifest)
    assert Manifest.from_json({**stored, "new": 1, "build": {**stored["build"], "new": 2}}).to_json() == stored


def test_a_group_stores_its_arrays_under_their_names_and_types():
    arrays = ExampleArrays.pack(offsets=[0, 1], spans=np.array([[2, 5]]))
    assert {name: array.dtype for name, array in arrays.items()} == {"example_offsets": "i8", "example_spans": "i2"}
    assert ExampleArrays.within(arrays).spans.tolist() == [[2, 5]]
    assert ExampleArrays.within({}) is None
    with pytest.raises(KeyError, match="span"):
        ExampleArrays.pack(span=[1])


def test_a_group_reads_only_what_is_used_and_only_once():
    read = []
    senses = SenseArrays(LazyArrays(["priors", "numbers"], lambda name: read.append(name) or np.ones(1)))
    assert senses.priors is senses.priors
    assert senses.vectors is None
    assert read == ["priors"]
