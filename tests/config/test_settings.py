from pathlib import Path

import pytest

from wsd_spark.config.derived import derive
from wsd_spark.config.loading import load_settings
from wsd_spark.config.reference import reference
from wsd_spark.errors import SettingsError


def test_overrides_win_over_the_file(tmp_path):
    (tmp_path / "s.toml").write_bytes(b'\xef\xbb\xbfmethod = "adagram"\r\n[training]\r\nepochs = 2\r\nwindow = 7\r\n')
    settings = load_settings(str(tmp_path / "s.toml"), ["training.epochs=3", 'senses.words=["a", "b"]'])
    assert (settings.method, settings.training.epochs, settings.training.window) == ("adagram", 3, 7)
    assert settings.senses.words == ["a", "b"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.epocs=2", "Did you mean training.epochs"),
        ("min_count=2", "Did you mean vocabulary.min_count"),
        ("adagram.alpha=0.1", "training.learning_rate.*adagram.concentration"),
        ("training.epochs=0", "training.epochs cannot be '0'"),
        ("training.sample=nan", "training.sample cannot be"),
        ("method=lda", "'ice' or 'adagram'"),
        ("seed", "KEY=VALUE"),
        ("publishing.max_drop=0.1", "publishing.evaluate"),
    ],
)
def test_a_bad_setting_says_what_to_write(override, message):
    with pytest.raises(SettingsError, match=message):
        load_settings(None, [override])


@pytest.mark.parametrize("method", ["ice", "adagram"])
def test_defaults_follow_the_size_of_the_corpus_and_given_values_stay(method):
    small, large = (
        derive(load_settings(None, [f"method={method}", "training.window=5"]), n, 4) for n in (10**6, 4 * 10**9)
    )
    assert small.training.epochs >= 8 > 2 >= large.training.epochs
    assert small.vocabulary.min_count < 10 < large.vocabulary.min_count
    assert small.training.epochs <= small.training.rounds < large.training.rounds <= 400
    assert (small.training.window, small.training.replicas) == (5, 4)


def test_the_settings_page_is_up_to_date():
    assert (Path(__file__).parents[2] / "docs" / "settings.md").read_text() == reference(), "run `make docs`"
