import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.wikitext.gaps import GAPS
from wsd_spark.corpus.wikitext.nesting import MAX_DEPTH, TooDeepError
from wsd_spark.corpus.wikitext.prose import Prose

article = Prose(InputSettings())


def prose(wikitext):
    return article(wikitext).text


CASES = {
    "The tower is {{convert|93|m|ft}} tall.": "The tower is 93 m tall.",
    "It is {{Convert|5|to|7|km|mi|abbr=on}} or {{cvt|6|ft|2|in|m}}.": "It is 5 to 7 km or 6 ft 2 in.",
    "Un {{lang|en|lawyer}} de {{formatnum:1800}} ans.": "Un lawyer de 1800 ans.",
    "Le {{1er}} {{date|mai|1900}} du {{s-|XX|e}}, au {{XIXe siècle}}": "Le 1er mai 1900 du XXe siècle, au XIXe siècle",
    "{{As of|2010|5}}, {{frac|1|2}} of {{val|3|e=8|u=m}}.": "As of May 2010, 1/2 of 3×10⁸ m.",
    "A {{nowrap|[[b|c]] {{lang|de|2=d=e}}}} f.": "A c d=e f.",
    'A {{nowrap|{{small|1=<span class="x">b</span>}}}} c.': "A b c.",
    "He said:{{quote|text=Go home.|author=X}}Then left.": "He said:\nGo home.\nThen left.",
    "Fill in __—__ or __да__ here.__БЕЗ_ОГЛАВЛЕНИЯ__": "Fill in __—__ or __да__ here.",
    "He is {{age|1990|5|3}} years old.": "He is years old.",
    "A{{Infobox|a={{b|{{{1|c}}}}}|d=[[e]]}} b.": "A b.",
    "Levels of <10 ppm are safe. Above >50 they are not.": "Levels of <10 ppm are safe. Above >50 they are not.",
    "If a<b and c>d, stop.": "If a<b and c>d, stop.",
    "[[File:x.jpg|thumb|A [[river]] at dusk]] The [[Bank (geography)|bank]]s flood.": "The banks flood.",
    "[[Bild:x.JPG|mini|See [http://a.example b]]]Text [[image:y|z [1]]] here.": "Text here.",
    "[[CSI: Miami]], [[:Category:A|a]], [[wikt:bank]].[[fr:Banque]][[category:X|y]]": "CSI: Miami, a, bank.",
    "See [https://a.example/x the site] [https://b.example] or http://c.example/y.": "See the site or.",
    'AT&amp;T<ref name="a"/> grew.<ref>Smith 1990</ref>': "AT&T grew.",
    "A<REF name=a/b>x }} {{</Ref > b<!-- <ref> {{ --> c <math>x^{{2}}</math>.": "A b c.",
    "An unclosed<ref>reference stays.": "An unclosedreference stays.",
    "Type <nowiki>[[a]] ''b'' &amp;</nowiki> now.": "Type [[a]] ''b'' & now.",
    "R&D &notes; a&nbsp;b &#x41;&lt;b&gt;": "R&D &notes; a b A<b>",
    "'''Paris''' ({{IPA|x}}; {{audio|y}}) is a city.": "Paris is a city.",
    "Ann ({{IPA|x}}; born 1942, {{age}}) calls f() {{cn}} .": "Ann (born 1942) calls f().",
    "Dans l'''Iliade'', on lit.\n\nL''''avocat''' et '''''tout'''''.": "Dans l'Iliade, on lit.\nL'avocat et tout.",
    "Intro:\n* It floods.\n*# It ebbs.\nOne\nparagraph.": "Intro:\nIt floods.\nIt ebbs.\nOne paragraph.",
    "{|\n| a\n{|\n| b\n|}\nc\n|}\nThe paragraph.": "The paragraph.",
    "<table><tr><td><table><tr><td>a</table>b</table>The paragraph.": "The paragraph.",
    "{| class=x\n! a\n|-\n| b\n{{end}}\n\nThe paragraph.": "The paragraph.",
    "One<br/>two __NOTOC__<div>H<sub>2</sub>O</div>": "One two\nH2O",
    "-{zh-hans:计算机;zh-hant:電腦}-和-{台}-": "计算机和台",
    "Lead.\n== Life ==\nBorn.\n==See also==\n* A\n===More===\nB\n==Legacy==\nFame.": "Lead.\nBorn.\nFame.",
    "==Sources==\n* Lava\n==Uses==\nMany.\n==Literature==\nPoets wrote.\n* Smith 1990": "Lava\nMany.\nPoets wrote.",
}


@pytest.mark.parametrize(("wikitext", "expected"), CASES.items())
def test_wikitext_becomes_prose(wikitext, expected):
    assert prose(wikitext) == expected


def test_nesting_is_followed_up_to_the_limit_and_refused_past_it():
    def nested(depth):
        return "{{nowrap|" * depth + "word" + "}}" * depth

    assert prose(nested(MAX_DEPTH)) == "word"
    with pytest.raises(TooDeepError):
        prose(nested(MAX_DEPTH + 1))


def seconds(text):
    start = time.process_time()
    prose(text)
    return time.process_time() - start


@pytest.mark.parametrize(
    "unit",
    [
        *["{{", "{{a|", "{{{", "}}", "[[", "[[a|", "[[a[b]", "[//a ", "<ref>", "<ref ", "<b x", "<table>", "\n{|"],
        *["(", "({{a}}", " ", "=", "= ", "'''a", "&a", "__A", "-{", "http://", "{{a}} ", "1|to|", "\n==Notes==\n"],
    ],
)
def test_time_is_linear_in_the_page(unit):
    def page(count):
        return "\n=" + unit * count + "x\n{{convert|" + unit.strip("{[<\n") * count + "}}"

    assert seconds(page(20_000)) < 40 * seconds(page(2_000)) + 0.05  # quadratic time would be 100 times as long


words = st.lists(st.text("abcéжक", min_size=1, max_size=5), min_size=1, max_size=3).map(" ".join)
hidden = st.recursive(
    st.just("HIDDEN"),
    lambda inner: st.builds(str.format, st.sampled_from(["{{{{box|a={}}}}}", "[[File:x.png|{}]]", "{} [[a]]"]), inner),
)
DROPPING = ["<ref>{}</ref>", "<!--{}-->", "{{{{cite|{}}}}}", "[[Image:a|{}]]", "\n{{|\n|{}\n|}}\n"]
KEEPING = ["{{{{nowrap|{}}}}}", "{{{{lang|fr|{}}}}}", "<small>{}</small>", "{}"]


def wrapped(forms, pairs):
    return st.builds(lambda form, pair: (form.format(pair[0]), pair[1]), st.sampled_from(forms), pairs)


shown = st.recursive(
    wrapped(["{}", "[[{}]]", "[[target|{}]]", "''{}''", "[http://a.example {}]"], words.map(lambda text: (text, text))),
    lambda inner: wrapped(KEEPING, inner),
)


@given(st.lists(shown | wrapped(DROPPING, hidden.map(lambda text: (text, ""))), max_size=12))
def test_well_formed_markup_gives_exactly_its_visible_words(pieces):
    assert prose(" ".join(markup for markup, _ in pieces)).split() == " ".join(text for _, text in pieces).split()


FRAGMENTS = "{{ }} {{{ { } [[ ]] [ ] | {| |} <ref> </ref> <nowiki> <!-- --> < > ''' '' == * ( ) &#1; &#xD800; &amp; : a"
TEMPLATES = "{{convert| {{frac| {{nihongo| {{x}}"


@given(st.lists(st.sampled_from([*FRAGMENTS.split(), *TEMPLATES.split(), "\n", " "]), max_size=60))
def test_any_markup_gives_tidy_lines_and_spares_the_paragraph_before(fragments):
    first, *lines = prose("Intact.\n\n" + "".join(fragments)).encode().decode().split("\n")
    assert first == "Intact."
    assert all(line and line == line.strip() and "  " not in line and set(GAPS).isdisjoint(line) for line in lines)


@pytest.mark.parametrize("line_start", ["", "* ", " "])
def test_a_hole_that_starts_a_line_is_counted_and_leaves_no_mark(line_start):
    found = article(f"First.\n\n{line_start}{{{{unknown}}}} is the mean.")
    assert found == ("First.\nis the mean.", [7], ["unknown"])


def test_control_characters_in_a_title_are_not_taken_for_gaps():
    assert article("The {{PAGENAME}} is a dam.", title="We\x01\x10\x11ir") == ("The Weir is a dam.", [], [])


def test_an_entity_too_long_for_a_number_is_text_in_an_escaped_page():
    entity = f"&#{'1' * 5000};"
    assert prose(f"A dam.&lt;ref&gt;Smith&lt;/ref&gt; {entity}") == f"A dam. {entity}"
