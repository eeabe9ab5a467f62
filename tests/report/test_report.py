import re
import shutil

import numpy as np
import pytest

import wsd_spark
from tests.planted import AMBIGUOUS
from tests.report.browser import chromium
from tests.samples import HOSTILE, publish_words
from wsd_spark.arrays import offsets_of
from wsd_spark.model.manifest import ScoreRecord
from wsd_spark.opening import model_of
from wsd_spark.outputs.destination import Destination
from wsd_spark.report.page import write_report
from wsd_spark.report.words import choose_words, pictured_examples


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with chromium(program, tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture
def page(browser):
    """No page may raise an error, or fetch anything but itself."""
    yield browser
    assert browser.seen("Runtime.exceptionThrown", "Log.entryAdded") == []
    assert len(browser.seen("Network.requestWillBeSent")) == 1


@pytest.fixture
def report(command, ice_path, tmp_path):
    assert command("report", ice_path, "--out", tmp_path / "r.html", "--word", "Loan")[0] == 0
    return tmp_path / "r.html"


def test_named_words_come_first_and_then_the_most_ambiguous(model):
    words = [list(model)[word] for word in choose_words(model, ["Loan", "bank", "loan"], 3)]
    assert words[:2] == ["loan", "bank"]
    assert sorted(words[1:]) == sorted(AMBIGUOUS)


def test_the_cloud_separates_planted_senses(model):
    senses = pictured_examples(model, model.word_id("bank"))
    one, other = (np.array([example["at"][0] for example in sense]) for sense in senses)
    assert one.max() + 500 < other.min() or other.max() + 500 < one.min()


def test_search_shows_a_words_senses_and_pointing_shows_a_sentence(page, report, ice_path):
    model = wsd_spark.load(ice_path)
    page.open(report)
    assert page.texts(".sense .key") == ["loan#1"]
    page.search("BAN")
    assert (page.texts("#words a"), page.texts(".sense")) == (["bank"], [])
    page.search("BANK")
    senses = model.senses("bank")
    assert page.texts(".sense .key") == [sense.key for sense in senses]
    assert page.texts(".sense .label") == [sense.label for sense in senses]
    bars = "[...document.querySelectorAll('.sense .bar i')].map(i => i.offsetWidth / i.parentNode.offsetWidth)"
    assert page.value(bars) == pytest.approx([sense.prior for sense in senses], abs=0.01)
    assert senses[1].neighbours[0] in page.texts(".sense:nth-child(2) dd bdi")
    examples = [(sense.key, example.text) for sense in senses for example in model.examples(sense.key)]
    assert len(page.texts("circle")) == len(examples)
    assert page.value("new Set([...document.querySelectorAll('circle')].map(c => getComputedStyle(c).fill)).size") == 2
    for selector, expected in ("circle:first-child", examples[0]), ("circle:last-child", examples[-1]):
        page.point_at(selector)
        assert tuple(page.texts("#sentence .key, #sentence blockquote")) == expected


@pytest.mark.parametrize(
    ("address", "keys", "marked", "notice"),
    [
        ("#taab", ["taab#1"], [], ""),
        ("#Rock", ["rock#1", "rock#2"], [], ""),
        ("#rock#2", ["rock#1", "rock#2"], ["rock#2"], ""),
        ("#rock#7", ["rock#1", "rock#2"], [], "The sense rock#7 is not in the model."),
        ("#roc", [], [], "This word is not in the model."),
        ("#100%", [], [], "This word is not in the model."),
    ],
)
def test_an_address_shows_that_word_or_says_that_the_model_lacks_it(page, report, address, keys, marked, notice):
    page.open(report, address=address)
    assert (page.texts(".sense .key"), page.texts(".marked .key"), page.texts("#notice")) == (keys, marked, [notice])


def test_every_neighbour_leads_to_its_sense_marked_and_in_view(page, report):
    page.open(report, 360, 400, "#loan")
    assert page.texts(".sense dd > a") == page.texts(".sense dd > *")
    (key,) = page.texts(".sense dd:nth-of-type(2) a:first-child")
    page.click(".sense dd:nth-of-type(2) a")
    assert page.texts(".marked .key") == [key]
    assert page.is_in_view(".marked h3")


def test_back_returns_to_the_word_and_the_place(page, report):
    page.open(report, 1280, 400)
    for typed in "b", "ba", "bank":
        page.search(typed)
    page.point_at(".sense:last-child dd:last-child a")
    place = page.value("scrollY")
    page.click(".sense:last-child dd:last-child a")
    assert (place > 0, page.value("scrollY"), page.texts("#word bdi") == ["bank"]) == (True, 0, False)
    page.back()
    assert (page.value("scrollY"), page.value("document.title")) == (place, "bank · Senses of model")
    page.back()
    assert page.texts("#word bdi") == ["loan"]


@pytest.mark.parametrize(("width", "height"), [(640, 400), (360, 640), (1280, 800)])
def test_the_cloud_and_its_sentence_are_in_view_together(page, report, width, height):
    page.open(report, width, height, "#bank")
    page.point_at("circle")
    page.value("cloud.scrollIntoView()")
    assert page.is_in_view("#cloud")
    assert page.is_in_view("#sentence")


def test_the_cloud_works_by_mouse_key_and_touch(page, report):
    page.open(report, address="#bank")
    for _ in range(2):
        page.press("Tab")
    page.press("ArrowRight")
    assert page.texts("#sentence .key") == ["bank#1"]
    page.click("circle:last-child")
    page.point_at("circle:first-child")
    assert page.texts("#sentence .key") == ["bank#2"]
    page.press("Escape")
    page.point_at("circle:nth-child(2)")
    assert page.texts("#sentence .key") == ["bank#1"]
    assert page.texts("#legend button") == ["bank#1", "bank#2"]
    page.click("#legend button")
    assert 0 < len(page.texts("circle.faded")) < len(page.texts("circle"))
    page.open(report, 360, 640, "#bank")
    page.call("Input.dispatchMouseEvent", type="mouseMoved", x=0, y=0)
    page.tap("summary")
    assert (page.value("document.querySelector('details').open"), page.texts("circle.faded")) == (True, [])
    page.tap("circle:last-child")
    assert page.texts("#sentence .key") == ["bank#2"]


def test_the_arrow_keys_lead_from_the_search_through_the_list(page, report):
    page.open(report)
    page.search("ba")
    page.press("ArrowDown")
    assert page.texts("#words a:focus") == page.texts("#words a")[:1] != []


def test_words_past_the_limit_are_said_to_be_in_the_model(page, command, ice_path, tmp_path, monkeypatch):
    monkeypatch.setattr("wsd_spark.report.entries.MOST_WORDS", 20)
    last, before = list(wsd_spark.load(ice_path))[:-3:-1]
    command("report", ice_path, "--out", tmp_path / "r.html", "--word", before)
    page.open(tmp_path / "r.html", address=f"#{last}")
    assert "in the model, but too rare" in page.texts("#notice")[0]
    page.search(before)
    assert page.texts(".sense .key") == [f"{before}#1"]


@pytest.mark.parametrize("width", [360, 1280])
def test_the_overview_is_there_and_nothing_overflows(page, report, ice_path, width):
    page.open(report, width)
    page.search("bank")
    assert page.value("document.documentElement.scrollWidth") <= width
    assert "documents1,200" in page.texts("#facts tr")
    counts = np.bincount(np.diff(wsd_spark.load(ice_path).catalogue.offsets))[1:]
    assert page.texts("#histogram td:last-child") == [f"{count:,}" for count in counts]
    assert page.value("document.querySelector('#curve polyline').points.length") == 8
    assert "training.epochs4" in page.texts("#settings tr")
    assert "this build made 4" in page.texts("#curve p")[0]
    assert re.search(r"20\d\d-\d\d-\d\d", page.texts("header p")[0])


def test_markup_stays_text_everywhere(page, tmp_path):
    word, text = HOSTILE.lower().replace(" ", "/"), f"😀 <!-- {HOSTILE} __proto__ b"
    contents = wsd_spark.load(publish_words(tmp_path / "m", [word, "__proto__", "b"])).contents
    examples = {
        "example_offsets": offsets_of([5] * 6),
        "example_text": np.frombuffer(text.encode() * 30, np.uint8),
        "example_text_offsets": offsets_of([len(text.encode())] * 30),
        "example_spans": np.tile([7, 7 + len(HOSTILE)], (30, 1)),
        "example_probabilities": np.ones(30),
    }
    score = ScoreRecord(HOSTILE, 0.5, "ari", {}, {"random": {"ari": 0.125}}, {})
    model = model_of(contents.noting(evaluation=[score])._replace(arrays={**contents.arrays, **examples}))
    write_report(model, HOSTILE, Destination(str(tmp_path / "r.html")), [word], 5)
    page.open(tmp_path / "r.html", 360)
    page.point_at("circle")
    assert page.texts("#sentence blockquote, #sentence mark") == [text, HOSTILE]
    assert page.texts("h1 bdi, #word bdi") == [HOSTILE, word]
    assert page.texts("#evaluation tr") == [f"{HOSTILE}, ari0.500", "baseline: random0.125"]
    assert page.value("[window.hit ?? 0, document.images.length, document.scripts.length]") == [0, 0, 2]
    assert page.value("document.documentElement.scrollWidth") <= 360


def test_a_model_with_no_examples_or_build_record_has_a_report(page, command, tmp_path):
    assert command("report", publish_words(tmp_path / "m", ["one", "two"]), "--out", tmp_path / "r.html")[0] == 0
    page.open(tmp_path / "r.html")
    assert page.texts(".sense .prior") == ["75%", "25%"]
    assert page.value("[figure.checkVisibility(), !!document.getElementById('curve')]") == [False, False]


def test_a_dictionarys_senses_have_their_keys_and_glosses(page, command, fitted_path, tmp_path):
    command("report", fitted_path, "--out", tmp_path / "r.html")
    page.open(tmp_path / "r.html", address="#bank#bank.river")
    assert page.texts(".marked .key") == ["bank.river"]
    assert page.texts(".sense .label") == [
        sense.gloss or sense.label for sense in wsd_spark.load(fitted_path).senses("bank")
    ]


def test_an_unknown_word_writes_nothing(command, ice_path, tmp_path):
    code, _, error = command("report", ice_path, "--out", tmp_path / "r.html", "--word", "bnak")
    assert code == 2, error
    assert "Did you mean bank" in error
    assert list(tmp_path.iterdir()) == []
