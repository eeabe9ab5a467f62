"""PyTorch is an extra."""

from importlib.util import find_spec

from wsd_spark.errors import WsdError


def require_torch() -> None:
    if find_spec("torch") is None:
        raise WsdError('The tagger needs PyTorch. In the project\'s folder, run: pip install ".[tagger]"')
