from pathlib import Path

import pytest

from wsd_spark.config.loading import load_settings
from wsd_spark.config.reference import reference
from wsd_spark.errors import SettingsError


def test_overrides_win_over_the_file(tmp_path):
    (tmp_path / "s.toml").write_bytes(b'\xef\xbb\xbfmethod = "adagram"\r\n[training]\r\nepochs = 2\r\nwindow = 7\r\n')
    settings = load_settings(str(tmp_path / "s.toml"), ["training.epochs=3", 'senses.words=["a", "b"]'])
    assert settings.method == "adagram"
    assert settings.training.epochs == 3
    assert settings.training.window == 7
    assert settings.senses.words == ["a", "b"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.epocs=2", "Did you mean training.epochs"),
        ("min_count=2", "Did you mean vocabulary.min_count"),
        ("adagram.alpha=0.1", "training.learning_rate.*adagram.concentration"),
        ("training.epochs=0", "training.epochs cannot be '0'"),
        ("training.sample=nan", "training.sample cannot be"),
        ("method=lda", "'ice', 'adagram' or 'encoder'"),
        ("seed", "KEY=VALUE"),
        ("publishing.max_drop=0.1", "publishing.evaluate"),
    ],
)
def test_a_bad_setting_says_what_to_write(override, message):
    with pytest.raises(SettingsError, match=message):
        load_settings(None, [override])


def test_the_settings_page_is_up_to_date():
    assert (Path(__file__).parents[2] / "docs" / "settings.md").read_text() == reference(), "run `make docs`"
