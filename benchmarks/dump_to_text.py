"""Dump to text beside wikiextractor, which is only a peer here: `pip install wikiextractor`.

Both run as whole commands on one bz2 file and write JSON lines. Child processes count. The first row leaves out
each command's start-up, as measured on a dump of one page; the second includes it.
"""

import bz2
import resource
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.common import DATA, MAIN

DUMP = DATA / "dumps" / "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
COPIES = 10
OURS = [*MAIN, "text"]
# With no templates the peer skips a pass over the dump, so this is faster than its default.
PEER = ["-m", "wikiextractor.WikiExtractor", "--json", "--no-templates", "--processes", "1", "--quiet", "--output", "-"]


def samples() -> tuple[bytes, bytes]:
    """A dump of one tiny article, and the whole dump with its pages repeated."""
    xml = bz2.decompress(DUMP.read_bytes())
    start, stop = xml.index(b"  <page>"), xml.rindex(b"</mediawiki>")
    one_page = xml[:start] + b"<page><title>A</title><revision><text>[[A]] {{b}}.</text></revision></page>" + xml[stop:]
    return one_page, xml[:start] + xml[start:stop] * COPIES + xml[stop:]


def cpu_seconds(command: list[str], path: Path, min_documents: int = 0) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run([sys.executable, *command, path], capture_output=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if output.count(b"\n") < min_documents:
        raise RuntimeError(f"{command} printed too few documents")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speeds(command: list[str], small: Path, large: Path, megabytes: float) -> tuple[float, float]:
    """MB per CPU-second without and with start-up."""
    start_up = min(cpu_seconds(command, small) for _ in range(2))
    total = cpu_seconds(command, large, min_documents=100 * COPIES)
    return megabytes / (total - start_up), megabytes / total


def run() -> list[dict[str, Any]]:
    common = {"peer_name": f"wikiextractor {version('wikiextractor')}", "unit": "MB of XML per CPU-second"}
    one_page, xml = samples()
    megabytes = len(xml) / 1e6
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.xml.bz2"), Path(folder, "large.xml.bz2")
        small.write_bytes(bz2.compress(one_page))
        large.write_bytes(bz2.compress(xml))
        ours, peer = (speeds(command, small, large, megabytes) for command in (OURS, PEER))
    names = "bz2 dump to text", f"bz2 dump to text, {megabytes:.0f} MB with start-up"
    return [{"what": what, "ours": a, "peer": b, **common} for what, a, b in zip(names, ours, peer, strict=True)]


if __name__ == "__main__":
    for row in run():
        ratio = row["ours"] / row["peer"]
        print("{what}: {ours:.1f} against {peer:.1f} for {peer_name}, in {unit}".format(**row), f"({ratio:.1f}x)")
