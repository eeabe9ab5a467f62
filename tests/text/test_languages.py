import pytest

import wsd_spark
from wsd_spark.text.indexer import growing_indexer
from wsd_spark.text.tokeniser import Tokeniser


def words(text, tokeniser=Tokeniser()):  # noqa: B008
    """A query and a build agree on them."""
    found = [word for word, _, _ in tokeniser.tokens(text)]
    indexer, ids = growing_indexer(tokeniser)
    tokens = indexer.index([text]).tokens
    assert [list(ids)[token] for token in tokens if token >= 0] == found
    return " ".join(found)


def test_apostrophes_stay_in_ukrainian_and_belarusian_words(cases):
    assert words((cases / "uk-apostrophe.txt").read_text()) == "сім'я купила м'яч і комп'ютер"
    assert words("Сям’я сказала: 'так'.") == "сям'я сказала так"
    assert words('ד"ר צה״ל ה"בנק"') == 'ד"ר צה"ל ה בנק'
    assert Tokeniser().spelling("СІМʼЯ") == "сім'я"


@pytest.mark.parametrize("language", ["tr", "az"])
def test_a_dotless_i_goes_by_the_language(cases, language):
    text = (cases / "tr-dotless.txt").read_text() + "İzmir"
    assert words(text, Tokeniser().for_language(language)) == "ışık yandı bu ışık parlak ırmak ırmak kır kır kir izmir"
    assert words("Ink") == "ink"


def test_arabic_and_persian_letters_are_spelt_as_the_language_does():
    persian, arabic = "کتابی ۱۲", "كتابي ١٢"
    assert words(persian) == words(arabic) == "كتابي 12"
    assert words(arabic, Tokeniser().for_language("fa")) == "کتابی 12"
    assert words("إسلام على علي") == "اسلام على علي"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("iPhone手机 Windowsом Seoul에서 وGoogle", "iphone 手机 windows ом seoul 에서 و google"),
        ("हिन्दीBBC mp3播放器", "हिन्दी bbc mp3 播放器"),
        ("TNFα Ту154 мoсква 食べるラーメン", "tnfα ту154 мoсква 食べるラーメン"),
    ],
)
def test_a_change_of_script_ends_a_token(text, expected):
    assert words(text) == expected
    assert words(text, Tokeniser("whitespace")) == text.lower()


def test_terms_keep_their_symbols(cases):
    tokeniser = Tokeniser().with_terms(["C++", "C#", "C", "U.S.", "AT&T", "T恤"])
    found = words((cases / "symbols.txt").read_text(), tokeniser)
    assert found == "she writes c++ and c# but not c the u.s. told us about version 3 5 and at&t"
    assert words("look at t-shirts, vitamin C, T恤", tokeniser) == "look at t shirts vitamin c t恤"


def test_a_stored_tokeniser_keeps_its_rules():
    stored = {"split": "words", "fold_case": True}
    assert words("сім'я iPhone手机 کتاب", Tokeniser.from_json(stored)) == "сім я iphone手机 کتاب"
    assert Tokeniser.from_json(stored).to_json() == stored
    assert Tokeniser.from_json(Tokeniser(language="tr").to_json()) == Tokeniser(language="tr")


def test_a_build_takes_its_language_from_the_dump(sh, corpus, tmp_path):
    lines = corpus.read_text().replace("bank", "KIR").splitlines()
    pages = "".join(f"<page><title>A</title><revision><text>{line}</text></revision></page>" for line in lines)
    (tmp_path / "a.xml").write_text(f'<mediawiki xml:lang="tr">{pages}</mediawiki>')
    sh("build a.xml --out model")
    assert "kır" in list(wsd_spark.load("model"))
    assert wsd_spark.load("model").senses("KIR")
