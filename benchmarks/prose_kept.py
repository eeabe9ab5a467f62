"""How much of a dump's prose is kept, and how much markup is left, against mwparserfromhell's parse.

python -m benchmarks.prose_kept [DUMP] [--show]
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import mwparserfromhell
from mwparserfromhell import nodes

from benchmarks.common import DATA
from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.files import open_binary
from wsd_spark.corpus.inputs import plan_input, read_part
from wsd_spark.corpus.tally import Tally

DUMP = DATA / "dumps" / "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"

# The reference shares no list with the code that it judges.
NOT_PROSE = {
    "ref",
    "references",
    "table",
    "math",
    "gallery",
    "imagemap",
    "timeline",
    "source",
    "syntaxhighlight",
    "pre",
}
CLOSING = re.compile(r"references|notes|footnotes|see also|external links|further reading|bibliography|sources", re.I)
WORD = re.compile(r"[^\W\d_]+")
MARKUP = re.compile(
    r"\[\[|\]\]|[{}|]|''|==|</?[a-zA-Z]|/>|<!--|-->|&#?\w+;|__|://|\w=[\"'#\w]|^[*#]\w|\dpx\b|^thumb$"
    r"|(?i:\b(?:file|image|category):\S|\.(?:jpe?g|png|svg|gif|ogg)\b|\b(?:nbsp|colspan|rowspan|defaultsort)\b)"
)


def visible(code: Any) -> Iterator[str]:
    """The running text of a parse: no templates, headings, files, categories, tables, references or formulas."""
    for node in code.nodes if code else ():
        if isinstance(node, nodes.Text):
            yield str(node)
        elif isinstance(node, nodes.HTMLEntity):
            yield node.normalize()
        elif isinstance(node, nodes.Wikilink) and not re.match(r"(?i:file|image|category):|[a-z-]+:[^|]*$", node[2:]):
            yield from visible(node.text or node.title)
        elif isinstance(node, nodes.ExternalLink):
            yield from visible(node.title)
        elif isinstance(node, nodes.Tag) and str(node.tag).lower() not in NOT_PROSE:
            yield from visible(node.contents) if node.contents else " "
        elif not isinstance(node, nodes.Comment):
            yield " "


def reference_prose(wikitext: str) -> str:
    """The running text above the article's closing run of reference sections."""
    sections = mwparserfromhell.parse(wikitext, skip_style_tags=True).get_sections([2], include_lead=True)
    titles = ["", *(section.filter_headings()[0].title.strip_code() for section in sections[1:])]
    while CLOSING.search(titles[-1]):
        titles.pop()
    return re.sub("''+", "", "".join(piece for section in sections[: len(titles)] for piece in visible(section)))


def articles(dump: str) -> Iterator[tuple[str, str]]:
    with open_binary(dump) as file:
        pages = ElementTree.parse(file).findall("{*}page")
    for page in pages:
        if page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None:
            yield page.findtext("{*}title", ""), page.findtext("{*}revision/{*}text", "")


def our_prose(dump: str) -> dict[str, str]:
    settings = InputSettings()
    batches = (batch for part in plan_input([dump], settings).parts for batch in read_part(part, settings, Tally()))
    return {row["title"]: row["text"] for batch in batches for row in batch.to_pylist()}


def measure(dump: str = str(DUMP), show: bool = False) -> dict[str, int]:
    ours = our_prose(dump)
    totals: Counter[str] = Counter()
    for title, wikitext in articles(dump):
        text, reference = ours.get(title, ""), reference_prose(wikitext)
        found, wanted = Counter(WORD.findall(text)), Counter(WORD.findall(reference))
        markup = list(filter(MARKUP.search, text.split()))
        totals.update(reference_words=wanted.total(), kept=(wanted & found).total(), added=(found - wanted).total())
        totals.update(tokens=len(text.split()), markup=len(markup))
        if show:
            lost = wanted - found
            print(f"{title}: lost {lost.total()} {list(lost)[:12]}, markup {markup}")
    return dict(totals)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", nargs="?", default=str(DUMP))
    parser.add_argument("--show", action="store_true", help="list the differences of each article")
    result = measure(**vars(parser.parse_args()))
    print(f"prose kept: {result['kept'] / result['reference_words']:.2%} of {result['reference_words']:,} words")
    print(f"words beyond the reference: {result['added']:,}")
    print(f"markup: {result['markup']} of {result['tokens']:,} tokens")
