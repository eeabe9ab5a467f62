"""Reading an encoder from Hugging Face's hub or from a folder. None of its own code or pickles is ever run."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from wsd_spark.encoding.pretrained import EncoderArrays, Pretrained, require_transformers
from wsd_spark.errors import InputError
from wsd_spark.model.manifest import EncoderRecord

_FILES = ["config.json", "model*.safetensors*", "tokenizer*", "vocab*", "merges.txt", "*tokens*.json", "*.model"]
_DEPTH = 11 / 12  # the very last layers turn from a word's meaning to the task that they were trained on
_OF_THE_COPY = "_name_or_path", "transformers_version"  # in a configuration. They would change the digest


def read_pretrained(name: str, revision: str = "", layer: int = 0) -> Pretrained:
    """Up to `layer`, which by default follows from its depth."""
    require_transformers()
    from safetensors.numpy import save

    from wsd_spark.encoding.quiet import quietly

    if revision and Path(name).is_dir():
        raise InputError(f"The encoder {name} is a folder, and has no revisions. Leave out encoder.revision.")
    with quietly():
        folder, commit = (Path(name), "") if Path(name).is_dir() else _download(name, revision)
        if not any(folder.glob("model*.safetensors")):
            raise InputError(
                f"The encoder {name} has no model.safetensors, and other formats can run code. "
                "Choose another model, or convert one that you trust with save_pretrained."
            )
        try:
            config = _config(folder, name, layer)
            tokeniser = _tokeniser(folder, name, config)
            weights = _weights(folder, name, config)
        except InputError:
            raise
        except Exception as error:  # three libraries parse these files, and each has its own errors
            cause = str(error).strip().partition("\n")[0][:200]
            raise InputError(
                f"The encoder {name} cannot be read: {cause}\nFetch it again, or choose another."
            ) from None
    described = {key: value for key, value in config.to_dict().items() if key not in _OF_THE_COPY}
    files = {"config": json.dumps(described, sort_keys=True).encode(), "tokeniser": tokeniser, "weights": save(weights)}
    arrays = EncoderArrays.pack(**{key: np.frombuffer(content, np.uint8) for key, content in files.items()})
    shown = name if commit else folder.resolve().name
    record = EncoderRecord(shown, commit, EncoderArrays(arrays).digest(), config.num_hidden_layers, config.hidden_size)
    return Pretrained(record, arrays, name)


def _download(name: str, revision: str) -> tuple[Path, str]:
    """Its folder in the hub's cache, which also serves when the hub cannot be reached, and its commit."""
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, revision=revision or None, allow_patterns=_FILES))
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0][:120]
        raise InputError(
            f"The encoder {name} is no local folder, and Hugging Face does not give it ({cause}).\n"
            "Check its name and revision, or download it elsewhere and give its folder."
        ) from None
    return folder, folder.name


def _config(folder: Path, name: str, layer: int) -> Any:
    from transformers import CONFIG_MAPPING, AutoConfig

    if json.loads((folder / "config.json").read_bytes()).get("model_type") not in CONFIG_MAPPING:
        raise InputError(f"The encoder {name} needs code of its own, which is never run. Choose a model like BERT.")
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if config.is_encoder_decoder:
        raise InputError(f"{name} has a decoder too. Choose a model that is only an encoder, like BERT.")
    depth = config.num_hidden_layers
    if layer > depth:
        raise InputError(f"The encoder {name} has {depth} layers. Lower encoder.layer, or leave it out.")
    config.num_hidden_layers = layer or round(depth * _DEPTH)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: config.num_hidden_layers]
    return config


def _tokeniser(folder: Path, name: str, config: Any) -> bytes:
    from transformers import AutoTokenizer

    tokeniser = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if not hasattr(tokeniser, "backend_tokenizer"):
        raise InputError(
            f"The tokeniser of {name} gives no character offsets, so words cannot be found among its pieces. "
            "Choose a model that has a tokenizer.json."
        )
    if not len(tokeniser.all_special_ids) < len(tokeniser) <= config.vocab_size:
        raise InputError(f"The tokeniser of {name} is missing, or is another model's. Add its tokenizer.json.")
    return tokeniser.backend_tokenizer.to_str().encode()


def _weights(folder: Path, name: str, config: Any) -> dict[str, Any]:
    """In half precision."""
    from transformers import AutoModel

    from wsd_spark.encoding.network import LOADING, POOLER

    network, found = AutoModel.from_pretrained(
        folder, config=config, use_safetensors=True, trust_remote_code=False, output_loading_info=True, **LOADING
    )
    if missing := sorted(key for key in found["missing_keys"] if not key.startswith(POOLER)):
        raise InputError(f"The weights of {name} lack {missing[0]}. Fetch it again, or choose another.")
    return {key: value.contiguous().numpy() for key, value in network.half().state_dict().items() if POOLER not in key}
