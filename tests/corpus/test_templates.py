import pytest

import wsd_spark
from wsd_spark.config.input import InputSettings
from wsd_spark.config.loading import load_settings
from wsd_spark.corpus.wikitext.prose import Prose
from wsd_spark.errors import SettingsError

article = Prose(InputSettings())

DUMPS = {
    "en-templates": [
        "The bridge cost 40 GBP and the tunnel GBP 75 to plan.",
        "The firm paid INR 300 crore and later €20 million.",
        "She was born on 7 March 1950 in Leeds.",
        "Police said that the bank failed and the seal broke later.",
        "The fort is 12 km from the river.",
        "The ship Town-class cruiser sank near Kobe harbour.",
    ],
    "de-templates": [
        "Der Ort liegt auf 612 m am Hang.",
        "Die Bank (bench) ist ein Möbel.",
        "Es hat 12345 Einwohner.",
        "Wir bleiben hier, sagte sie.",
    ],
    "fr-templates": ["Le pont a coûté 12 EUR au total.", "Sous Louis XIV puis Napoléon Ier, la ville grandit."],
    "ru-templates": [
        "Площадь озера — 4200 км².",
        "Он учился в горной школе три года.",
        "Пётр Примеров (3.5.1901, Тверь — 7.8.1970, Омск) — геолог.",
    ],
    "ja-templates": ["町は青石川の河口にある。", "この堤は古い。", "名物は鰻である。"],
    "variant-with-template": ["这是disk磁盘设备。"],
    "reference-sections-tr": ["Köy nehrin kıyısındadır."],
    "wikisource": ["The crane flew over the marsh and the reeds bent low"],
}
WIKITEXT = {
    "Sta a {{qq|47|16|N|9|31|E}}, e {{zz|de|ein Wort}} qui.": "Sta a 47°16′N 9°31′E, e ein Wort qui.",
    "Es falso{{cita req|mayo de 2010}}, dijo.{{nota|Una nota larga sobre esto.}}": "Es falso, dijo.",
    "{{Aviso|historia|mayo de 2010}}\n{{S|comuni}}\n{{W|musica|marzo 2010}}\nTexto.": "Texto.",
    "Scrisse:\n{{q|Il fiume scorre lento verso il mare.|Rossi}}": "Scrisse:\nIl fiume scorre lento verso il mare.",
    "Город {{нет АИ|12|03|2015}} стоит {{odn|Kowalski|2001|s=12}} на {{NL-vlag}} реке.": "Город стоит на реке.",
    "ועבד ב{{קישור|בנק אנגליה}} שנים": "ועבד בבנק אנגליה שנים",
    "{{Kursiv|Der Spiegel}} Online, en el siglo {{sig|XVI||s}}.": "Der Spiegel Online, en el siglo XVI.",
    "A {{x|b {{y|c}} {{z}} d}} e.": "A b c d e.",
    "The sound {{IPA|/k/}} is hard.": "The sound /k/ is hard.",
    "It {{#if:|was|is}} {{#switch:b|a=old|b=new}} if <math>n+1</math> is.": "It is new if n+1 is.",
    "Text.\n== Dziedzictwo ==\n* W 1990 roku film ''Most'' pokazał to miasto od strony rzeki.": (
        "Text.\nW 1990 roku film Most pokazał to miasto od strony rzeki."
    ),
    "Text.\n== A ==\nMore.\n== B ==\n* [[Weir]]\n* [[Lock]]\n== C ==\n<references/>\n== D ==\n* {{kirja|a=b}}": (
        "Text.\nMore."
    ),
    "Text.\n== A ==\n* [[Weir]]\n== B ==\nMore.": "Text.\nWeir\nMore.",
    "A [[dam]].&lt;ref&gt;Smith&lt;/ref&gt; ==Use== It holds water.": "A dam.\nIt holds water.",
}


SENTENCES = [
    "In 1950 she starred in ''The River'' with John Smith. She died in Paris in 1990.",
    "В 1975 году вышел фильм «Берег», посвящённый писателю.",
    "Sein Roman ''Die Bank'' erschien 1950 bei Suhrkamp in Frankfurt.",
    "1950年，他出版了《红楼梦研究》，获得好评。",
    "उन्होंने 1950 में ''गोदान'' नामक उपन्यास लिखा जो बहुत लोकप्रिय हुआ।",
]
CITATIONS = [
    "Ahmet Yılmaz, Osmanlı Tarihi, İstanbul, 1999.",
    "Virtanen, Matti: Suomen historia. Helsinki: Otava, 1999.",
    "김철수, 한국사 연구, 민음사, 1999.",
    "Trần Trọng Kim, ''Việt Nam sử lược'', Nhà xuất bản văn hóa thông tin, 1999.",
    "Hans Meier: ''Die Bank.'' Beck, München 1999.",
]


@pytest.mark.parametrize("marker", ["", "* "])
@pytest.mark.parametrize("sentence", SENTENCES)
def test_a_last_section_of_sentences_stays(sentence, marker):
    assert article(f"Lead.\n== X ==\n{marker}{sentence}").text == "Lead.\n" + sentence.replace("''", "")


@pytest.mark.parametrize("citation", CITATIONS)
def test_a_last_list_of_works_goes(citation):
    assert article(f"Lead.\n== X ==\n* {citation}").text == "Lead."


@pytest.mark.parametrize(("name", "expected"), DUMPS.items())
def test_sentences_stay_whole_in_any_language(read, cases, name, expected):
    corpus = read(cases / f"{name}.xml")
    assert corpus["text"] == expected
    assert not corpus.tally.holes


@pytest.mark.parametrize(("wikitext", "expected"), WIKITEXT.items())
def test_unknown_markup_goes_by_its_shape(wikitext, expected):
    assert article(wikitext).text == expected


def test_magic_words_take_the_pages_title_and_date():
    assert article("In {{CURRENTYEAR}}, {{PAGENAME}} grew.", "Leeds", "2019-05-01").text == "In 2019, Leeds grew."


def test_namespaces_can_be_chosen(read, cases):
    assert read(cases / "wikisource.xml", namespaces=[104])["text"] == ["The miller sat on the bank of the stream."]
    assert "Skipped, scanned page, as input.namespaces lacks 104: 1" in read(cases / "wikisource.xml").tally.lines()


def test_only_holes_in_sentences_that_stay_are_counted(read, save, dump, page):
    text = r"{{box}} A ({{sound}}) has {{count}} arms{{note x}}.[[File:a.png|of {{count}} b]] It is <math>\pi</math>."
    corpus = read(save("a.xml", dump(page("A", text))))
    assert corpus["text"] == ["A has arms. It is."]
    assert corpus["holes"] == [[5, 17]]
    assert corpus.tally.holes == {"count": 1, "<math>": 1}
    assert "Templates dropped in mid-sentence: 2 (<math> 1, count 1)" in "".join(corpus.tally.lines())


def test_users_add_their_own_templates(tmp_path):
    (tmp_path / "a.toml").write_text('[input.templates]\n"Team Name" = "{2} of {city}"\nflag = ""\n')
    settings = load_settings(str(tmp_path / "a.toml"), ["input.templates.m s.l.m.={1} m"]).input
    found = Prose(settings)("The {{flag|UK}} {{team_name|x|Lions|city=Leeds}} play at {{m s.l.m.|5}}.")
    assert found == ("The Lions of Leeds play at 5 m.", [], [])
    with pytest.raises(SettingsError, match="uses an argument twice"):
        load_settings(None, ["input.templates.a={1}{1}"])


def test_a_sentence_with_a_hole_is_never_an_example(sh, corpus, save, dump, page):
    lines = corpus.read_text().splitlines()
    holed = [line.replace(" ", " zap {{count}} ") for line in lines[::2]]
    save("a.xml", dump(*(page("A", text) for text in holed + lines[1::2])))
    assert "Templates dropped in mid-sentence" in sh("build a.xml --out model")
    model = wsd_spark.load("model")
    assert all(model.examples(sense.key) for sense in model.senses("bank"))
    assert not any("zap" in example.text for key in model.catalogue.keys for example in model.examples(key))
