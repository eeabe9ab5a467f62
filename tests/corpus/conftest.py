from xml.sax.saxutils import escape

import pytest

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.inputs import plan_input, read_part
from wsd_spark.corpus.tally import Tally


class Corpus:
    """Everything that a build would read from some locations."""

    def __init__(self, *locations, **settings):
        self.settings = InputSettings(**settings)
        self.plan, self.tally = plan_input([str(location) for location in locations], self.settings), Tally()
        self.batches = [batch for part in self.plan.parts for batch in read_part(part, self.settings, self.tally)]

    def __getitem__(self, column):
        return [value for batch in self.batches for value in batch[column].to_pylist()]


@pytest.fixture
def read():
    return Corpus


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def page():
    def xml(title, text, ns=0, extra=""):
        namespace = "" if ns is None else f"<ns>{ns}</ns>"
        revision = f"<revision><id>999</id><text>{escape(text)}</text></revision>"
        return f"<page><title>{escape(title)}</title>{namespace}<id>{len(title)}</id>{extra}{revision}</page>\n"

    return xml


@pytest.fixture
def dump():
    def xml(*pages):
        names = {1: "Discussion", 6: "Fichier", 14: "Catégorie"}
        listing = "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in names.items())
        root = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">'
        return f"{root}\n<siteinfo><namespaces>{listing}</namespaces></siteinfo>\n{''.join(pages)}</mediawiki>\n"

    return xml
