"""An encoder with random weights, whose attention is strong enough to show the planted topics."""

import string

import pytest

_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_PIECES = [
    *_SPECIAL,
    *["the", "bank", "rock", "bass", "cr", "##ane"],
    *(f"t{topic}" for topic in "abcdefgh"),
    *string.ascii_lowercase + string.punctuation,
    *(f"##{letter}" for letter in string.ascii_lowercase),
]


def write_encoder(folder, seed=0, **settings):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.manual_seed(seed)
    shape = {"hidden_size": 40, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    network = BertModel(BertConfig(vocab_size=len(_PIECES), **shape | settings))
    network.embeddings.position_embeddings.weight.data *= 0.1
    for layer in network.encoder.layer:
        torch.nn.init.orthogonal_(layer.attention.self.value.weight)
        torch.nn.init.orthogonal_(layer.attention.output.dense.weight, 5)
    network.save_pretrained(folder)
    BertTokenizer({piece: number for number, piece in enumerate(_PIECES)}).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoders") / "tiny")
