"""Turning what the user named into a list of files, downloading URLs first."""

from collections.abc import Sequence

from wsd_spark import locations
from wsd_spark.corpus.download import download, is_url
from wsd_spark.corpus.listing import Listing, list_files
from wsd_spark.errors import InputError
from wsd_spark.pipeline.runtime.work import Work

_LISTED = 5


def fetch_and_list(inputs: Sequence[str], work: Work, out: str) -> Listing:
    for location in inputs:
        if location and not is_url(location) and any(locations.is_inside(ours, location) for ours in (work.uri, out)):
            raise InputError(
                f"The next run would read this one's output, as it is inside the input {location}. Put it elsewhere."
            )
    listing = list_files([_download(location, work) if is_url(location) else location for location in inputs])
    if passed := listing.passed_over:
        more = f" and {len(passed) - _LISTED:,} more" if len(passed) > _LISTED else ""
        work.progress.note(f"Passed over: {', '.join(passed[:_LISTED])}{more}")
    return listing


def _download(url: str, work: Work) -> str:
    started = False

    def report(done: int, total: int | None) -> None:
        nonlocal started
        if not started:
            work.progress.begin("Downloading", total or 0, "bytes")
        started = True
        work.progress.update(done)

    with work.exclusively():
        return download(url, locations.join(work.uri, "downloads"), report)
