import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from tests.tiny_encoder import write_encoder
from wsd_spark.encoding.source import read_pretrained


@pytest.fixture
def refused(sh, corpus, tiny_encoder):
    """Checks a build with the copy of the encoder in `copy`."""
    shutil.copytree(tiny_encoder, "copy")

    def check(message, *settings):
        more = " ".join(f"--set {setting}" for setting in settings)
        sh.fails(f"build {corpus} --out m --set method=encoder --set encoder.model=copy {more}", message)
        assert not Path("m").exists()

    return check


def rewrite(name, **changes):
    path = Path("copy", name)
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("name", ["nobody/nothing", "./no/such/folder"])
def test_a_missing_model(refused, monkeypatch, name):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    refused("download it elsewhere and give its folder", f"encoder.model={name}")


def test_pickled_weights_are_never_loaded(refused):
    torch.save(load_file("copy/model.safetensors"), "copy/pytorch_model.bin")
    Path("copy/model.safetensors").unlink()
    refused("other formats can run code")


def test_a_models_own_code_is_never_run(refused):
    Path("copy/own.py").write_text("open('ran', 'w')")
    rewrite("config.json", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    assert read_pretrained("copy").record.size == 40
    rewrite("config.json", model_type="own")
    refused("needs code of its own")
    assert not Path("ran").exists()


def test_a_tokeniser_with_no_offsets(refused):
    Path("copy/tokenizer.json").unlink()
    Path("copy/tokenizer_config.json").write_text('{"tokenizer_class": "ByT5Tokenizer"}')
    refused("Choose a model that has a tokenizer.json")


def test_a_missing_tokeniser(refused):
    Path("copy/tokenizer.json").unlink()
    refused("Add its tokenizer.json")


def test_weights_that_are_cut_short_or_incomplete(refused):
    weights = load_file("copy/model.safetensors")
    save_file({name: value for name, value in weights.items() if "query" not in name}, "copy/some")
    Path("copy/some").replace("copy/model.safetensors")
    refused("lack encoder.layer.0.attention.self.query")
    Path("copy/model.safetensors").write_bytes(Path("copy/model.safetensors").read_bytes()[:-100])
    refused("cannot be read")


def test_a_layer_or_revision_that_is_not_there(refused):
    refused("Leave out encoder.revision", "encoder.revision=main")
    refused("Lower encoder.layer", "encoder.layer=2")


def test_without_the_extra_a_build_says_how_to_get_it(sh, corpus, monkeypatch):
    monkeypatch.setattr("wsd_spark.encoding.pretrained.find_spec", lambda _: None)
    sh.fails(f"build {corpus} --out m --set method=encoder", 'pip install ".[encoder]"', code=1)


def test_the_digest_follows_the_weights_and_not_the_folder(tiny_encoder, tmp_path):
    folders = tiny_encoder, write_encoder(tmp_path / "same"), write_encoder(tmp_path / "other", seed=1)
    first, same, other = (read_pretrained(str(folder)).record.digest for folder in folders)
    assert first == same != other
