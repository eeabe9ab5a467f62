import bz2
import random

import pytest

from wsd_spark.errors import InputError


def test_only_articles_are_read_and_the_rest_are_counted(read, save, dump, page):
    pages = [
        page("Old", "#REDIRECT [[New]]", extra='<redirect title="New"/>'),
        "<page><title>Empty</title><ns>0</ns><revision><text/></revision></page>",
        page("Discussion:New", "Chat.", ns=1),
        page("New", 'AT&amp;T<ref name="a"/> grew.<ref>Smith 1990</ref>'),
    ]
    corpus = read(save("wiki.xml", dump(*pages)))
    assert corpus["id"] == ["3"]
    assert corpus["title"] == ["New"]
    assert corpus["text"] == ["AT&T grew."]
    assert corpus.tally.skipped == {"redirect": 1, "no text": 1, "not an article": 1}


def test_old_schemas_tell_namespaces_by_title(read, save, dump, page):
    pages = [page(title, "Text.", ns=None) for title in ("Discussion:A", "User talk:B", "Alien: Covenant")]
    assert read(save("wiki.xml", dump(*pages)))["title"] == ["Alien: Covenant"]


def test_the_latest_revision_is_read_whatever_the_order(read, save, dump):
    revisions = "".join(f"<revision><timestamp>{y}</timestamp><text>In {y}.</text></revision>" for y in (2, 3, 1))
    assert read(save("w.xml", dump(f"<page><title>A</title><ns>0</ns>{revisions}</page>")))["text"] == ["In 3."]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_xml_declares_its_own_encoding(read, save, dump, page, encoding):
    xml = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>' + dump(*[page("A", "Été.")] * 9)
    assert read(save("wiki", xml.encode(encoding)), part_bytes=300)["text"] == ["Été."] * 9


def test_unclosed_templates_spare_the_next_page(read, save, dump, page):
    corpus = read(save("wiki.xml", dump(page("A", "Before " + "{{" * 10_000), page("B", "Intact."))))
    assert corpus["text"] == ["Before", "Intact."]


def test_pages_past_the_limits_are_bad_records(read, save, dump, page, monkeypatch):
    monkeypatch.setattr("wsd_spark.corpus.articles.MAX_PAGE_CHARACTERS", 5000)
    corpus = read(save("wiki.xml", dump(page("Deep", "{{a|" * 500 + "}}" * 500), page("Long", "a " * 3000))))
    assert corpus.tally.bad == 2
    with pytest.raises(InputError, match=r"wiki\.xml, page 'Deep': markup nested"):
        corpus.tally.check(corpus.settings)


def multistream(content):
    return b"".join(bz2.compress(content[at : at + 30_000]) for at in range(0, len(content), 30_000))


PACKINGS = {"xml": bytes, "xml.bz2": lambda content: bz2.compress(content, 1), "multi.bz2": multistream}


@pytest.mark.parametrize("ending", PACKINGS)
@pytest.mark.parametrize("part_bytes", [9_000, 150_000])
def test_splitting_loses_and_doubles_no_page(read, save, dump, page, ending, part_bytes):
    rng = random.Random(0)
    texts = ["a" + rng.randbytes(rng.choice([5, 50, 4000])).hex() for _ in range(150)]
    xml = dump(*(page("T", f"[[Fichier:x|vignette|y]]{text}[[Catégorie:Z]]") for text in texts))
    corpus = read(save(f"wiki.{ending}", PACKINGS[ending](xml.encode())), part_bytes=part_bytes)
    assert len(corpus.plan.parts) > 2
    assert corpus["text"] == texts


@pytest.mark.parametrize("part_bytes", [100, 10**6])
@pytest.mark.parametrize("missing", [len("</mediawiki>\n"), len("\n</mediawiki>\n"), 60])
def test_a_cut_off_dump_is_an_error(read, save, dump, page, part_bytes, missing):
    with pytest.raises(InputError, match=r"wiki\.xml is cut off"):
        read(save("wiki.xml", dump(*[page("A", "Text.")] * 9)[:-missing]), part_bytes=part_bytes)


def test_other_xml_is_refused(read, save, dump):
    with pytest.raises(InputError, match=r"feed\.xml is XML, but not a MediaWiki dump"):
        read(save("feed.xml", "<rss><item>Text</item></rss>"))
    with pytest.raises(InputError, match=r"wiki\.xml is damaged XML at line 3"):
        read(save("wiki.xml", dump("<page></title>")))


def test_real_dumps_read_the_same_whole_and_split(read, data):
    whole, split = read(data / "dumps"), read(data / "dumps", part_bytes=200_000)
    assert len(split.plan.parts) > 10 * len(whole.plan.parts)
    assert split["text"] == whole["text"]
    assert split.tally == whole.tally
    assert {"Anarchism", "Григориански календар", "柏林", "Berlín", "Antoine Meillet", "dictionary"} < {*whole["title"]}
    assert whole.tally.bad == 0
    assert len(whole.plan.passed_over) == 1
