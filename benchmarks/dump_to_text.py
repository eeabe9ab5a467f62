"""Dump to text beside wikiextractor, which is only a peer here: `pip install wikiextractor`.

Both run as whole commands on one bz2 file and write JSON lines. Start-up and child processes count.
"""

import bz2
import os
import resource
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("WSD_SPARK_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
DUMP = DATA / "dumps" / "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
COPIES = 10


def enlarged(xml: bytes) -> bytes:
    """A dump with its pages repeated, so that start-up does not decide the result."""
    start, stop = xml.index(b"  <page>"), xml.rindex(b"</mediawiki>")
    return xml[:start] + xml[start:stop] * COPIES + xml[stop:]


def cpu_seconds(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if output.count(b"\n") < COPIES:
        raise RuntimeError(f"{arguments} printed no documents")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run() -> list[dict[str, Any]]:
    peer_name = f"wikiextractor {version('wikiextractor')}"
    xml = enlarged(bz2.decompress(DUMP.read_bytes()))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dump.xml.bz2")
        path.write_bytes(bz2.compress(xml))
        ours = cpu_seconds("-c", "from wsd_spark.cli.app import main; main()", "text", str(path))
        # With no templates it skips a pass over the dump, which makes this its fastest mode.
        options = ["--json", "--no-templates", "--processes", "1", "--quiet", "--output", "-"]
        peer = cpu_seconds("-m", "wikiextractor.WikiExtractor", *options, str(path))
    megabytes = len(xml) / 1e6
    row = {"what": "bz2 dump to text", "ours": megabytes / ours, "peer": megabytes / peer}
    return [row | {"peer_name": peer_name, "unit": "MB of XML per CPU-second"}]


if __name__ == "__main__":
    for row in run():
        ratio = row["ours"] / row["peer"]
        print("{what}: {ours:.1f} against {peer:.1f} for {peer_name}, in {unit}".format(**row), f"({ratio:.1f}x)")
