"""The default encoder, from Hugging Face."""

import itertools
import re

import pytest

import wsd_spark

pytestmark = pytest.mark.hub

PEOPLE = ["She", "My uncle", "The old man", "Our neighbour", "The teacher"]
TIMES = ["on Monday", "last year", "in the morning", "after lunch"]
USES = [
    ["opened an account at the bank", "asked the bank for a loan", "paid a cheque into the bank"],
    ["fished from the bank of the river", "swam to the far bank of the stream", "sat on the muddy bank of the canal"],
]


def test_the_default_encoder_tells_a_river_from_money(build_model, tmp_path):
    lines = [" ".join(parts) + "." for parts in itertools.product(PEOPLE, itertools.chain(*USES), TIMES)]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    build_model(tmp_path / "text.txt", tmp_path / "model", "method=encoder", 'senses.words=["bank"]')
    model = wsd_spark.load(tmp_path / "model")
    unseen = "The bank raised its interest rates.", "Willows grow along the bank of the Thames."
    found = [model.disambiguate("bank", text).sense for text in unseen]
    assert found == [model.disambiguate("bank", f"He {uses[0]}.").sense for uses in USES]
    assert found[0] != found[1]
    assert re.fullmatch("[0-9a-f]{40}", model.manifest.encoder.revision)
