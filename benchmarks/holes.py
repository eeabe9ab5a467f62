"""How many templates in mid-sentence leave a hole, and how much markup is left.

python -m benchmarks.holes [DUMP]... [--release FOLDER] [--show]

It reads only what `wsd-spark text` prints, so `--release` can name a checkout of another release to measure.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import mwparserfromhell
from mwparserfromhell import nodes

from benchmarks.common import DATA
from benchmarks.dump_to_text import OURS
from benchmarks.prose_kept import MARKUP, articles, visible

DUMPS = [DATA / "formats" / f"{name}.xml.bz2" for name in ("itwiki-sample", "viwiki-sample", "enwiki-assorted")]
TEMPLATE = "\ufffc"
WORD = re.compile(r"\w+")
# A note touches the word before it. What stands for a word comes after a space or a bracket, with the sentence open.
IN_A_SENTENCE = re.compile(rf"(?<=[^\s.!?{TEMPLATE}])(?<![.!?][\"”)])(?: +[(\"“]?|[(]){TEMPLATE}+(?= *[^\s{TEMPLATE}])")
ONLY_TEMPLATES = re.compile(rf"\([\s;,{TEMPLATE}]*\)")  # such brackets can go whole
NOTE = re.compile(r"\{\{\s*(webarchive|rp|sfnp?|efn|refn|fact|citation needed|dubious|clarify)\s*[|}]", re.IGNORECASE)
N_BEFORE, N_AFTER = 3, 2


def slots(wikitext: str) -> Iterator[tuple[list[str], str, list[str]]]:
    """Each template in mid-sentence, between the words on either side of it."""
    templates = []
    pieces = []
    for node in mwparserfromhell.parse(wikitext, skip_style_tags=True).nodes:
        is_template = isinstance(node, nodes.Template)
        templates += [str(node)] * is_template
        pieces.append(TEMPLATE if is_template else "".join(visible(mwparserfromhell.wikicode.Wikicode([node]))))
    n_earlier = 0
    for line in re.sub("''+", "", "".join(pieces)).split("\n"):
        spared = [range(*brackets.span()) for brackets in ONLY_TEMPLATES.finditer(line)]
        for slot in IN_A_SENTENCE.finditer(line):
            before, after = WORD.findall(line[: slot.start()]), WORD.findall(line[slot.end() :])
            if before and not any(slot.end() - 1 in brackets for brackets in spared):
                template = templates[n_earlier + line.count(TEMPLATE, 0, slot.start())]
                yield before[-N_BEFORE:], template, after[:N_AFTER]
        n_earlier += line.count(TEMPLATE)


def shown(wikitext: str) -> str:
    """What the reference parser takes for an article's own text."""
    return "".join(visible(mwparserfromhell.parse(wikitext)))


def printed(dump: str, release: str | None) -> dict[str, str]:
    output = subprocess.run([sys.executable, *OURS, dump], capture_output=True, check=True, cwd=release).stdout
    return {document["title"]: document["text"] for document in map(json.loads, output.splitlines())}


def measure(dump: str, release: str | None = None, show: bool = False) -> Counter[str]:
    """A slot is a hole if the words on its two sides are printed with no word between them."""
    texts = printed(str(Path(dump).absolute()), release)
    totals: Counter[str] = Counter()
    for title, wikitext in articles(dump):
        text = texts.get(title, "")
        words = " ¶ ".join(" ".join(WORD.findall(line)) for line in ["", *text.split("\n"), ""])
        markup = list(filter(MARKUP.search, text.split()))
        holes = [
            (before, template, after)
            for before, template, after in slots(wikitext)
            if " ".join(["", *before, *(after or ["¶"]), ""]) in words
        ]
        own = shown(wikitext) if markup else ""
        leaked = [token for token in markup if token not in own]
        totals.update(notes=sum(bool(NOTE.match(template)) for _, template, _ in holes))
        totals.update(holes=len(holes), markup=len(markup), leaked=len(leaked), tokens=len(text.split()))
        if show and (holes or markup):
            print(title, *(f"  {' '.join(a)} {b[:60]!r} {' '.join(c)}" for a, b, c in holes), f"  {leaked}", sep="\n")
    return totals


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", nargs="*", default=list(map(str, DUMPS)))
    parser.add_argument("--release", help="a checkout whose reader is measured")
    parser.add_argument("--show", action="store_true", help="list each article's holes and markup")
    options = parser.parse_args()
    for dump in options.dumps:
        found = measure(dump, options.release, options.show)
        report = "{holes} holes ({notes} are notes); {markup} of {tokens:,} tokens look like markup ({leaked} are)"
        print(Path(dump).name, report.format(**found))
