"""Where an encoder runs."""

import os
import re

from wsd_spark.errors import InputError

VARIABLE = "WSD_SPARK_DEVICE"
_assigned: str | None = None


def assign_gpu(address: str | None) -> None:
    """In a Spark task, which uses only the GPU that it is given: its neighbours would all pick the same one."""
    global _assigned
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    number = visible.index(address) if address in visible else address
    _assigned = "cpu" if address is None else f"cuda:{number}"


def chosen_device() -> str:
    """The user's choice, or else Spark's, or else a GPU if there is one."""
    import torch

    n_gpus = torch.cuda.device_count()
    device = os.environ.get(VARIABLE) or _assigned or ("cuda" if n_gpus else "cpu")
    gpu = re.fullmatch(r"cuda(?::(\d+))?", device)
    if device != "cpu" and not (gpu and int(gpu[1] or 0) < n_gpus):
        raise InputError(
            f"The encoder is to run on {device}, and PyTorch sees {n_gpus} CUDA GPUs. "
            f"Install PyTorch's build for CUDA, or set {VARIABLE}=cpu."
        )
    return device
