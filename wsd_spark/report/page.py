"""Filling the page. Text from a corpus or a model reaches it only through Jinja's escaping, or as packed JSON."""

import base64
import hashlib
import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from threadpoolctl import threadpool_limits

from wsd_spark import storage
from wsd_spark.corpus.files import check_uncompressed
from wsd_spark.model.model import Model
from wsd_spark.outputs.destination import Destination, FileKind
from wsd_spark.report.entries import packed_entries, words_held
from wsd_spark.report.overview import overview
from wsd_spark.report.words import choose_words

_HEAD = re.compile(rb"<!doctype html>.*Content-Security-Policy.*'sha256-.*<title>Senses of ", re.DOTALL)
_HEAD_BYTES = 1024
_SCRIPTS = "elements.js", "inventory.js", "cloud.js", "report.js"


def _is_report(uri: str) -> bool:
    return bool(_HEAD.match(storage.read_start(uri, _HEAD_BYTES)))


def write_report(model: Model, title: str, out: Destination, named: Sequence[str], top: int) -> int:
    """Returns how many words the page holds."""
    out.check_file(FileKind("a report", _is_report))
    check_uncompressed(out.location)
    with threadpool_limits(1):  # threads only slow such small matrices down
        featured = choose_words(model, named, top)
        entries = packed_entries(model, featured)
    n_words = int(words_held(model, featured).sum())
    page = _render(title=title, entries=entries, n_words=n_words, **overview(model))
    storage.write_bytes(out.uri, page.encode(errors="replace"), durable=True)
    return n_words


def _render(**values: object) -> str:
    loader = PackageLoader("wsd_spark.report", "assets")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    style, *scripts = (loader.get_source(environment, name)[0] for name in ("report.css", *_SCRIPTS))
    script = "\n".join(scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template("report.html").render(script=script, style=style, digest=digest, **values)
