import pytest

from wsd_spark.config.input import InputSettings
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.tag import TagRequest, tag_corpus
from wsd_spark.tagged.selection import select


class InProcess:
    """Runs tasks here, where a test can watch them."""

    slots = 1

    def spare_spark(self):
        pass

    def map(self, function, items, on_done=None):
        return [function(item) for item in items]


@pytest.fixture(scope="session")
def tag(ice_path):
    def run(source, out, kind="parquet", model=ice_path, words=None, min_probability=0, **settings):
        request = TagRequest(
            select(model, words, min_probability), [str(source)], str(out), InputSettings(**settings), kind
        )
        return tag_corpus(request, InProcess(), Progress()).summary

    return run
