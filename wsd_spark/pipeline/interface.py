"""A build that Python asks for, from files or from a DataFrame."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from wsd_spark import locations, storage
from wsd_spark.config.input import InputSettings
from wsd_spark.config.loading import load_settings, override_keys
from wsd_spark.errors import InputError, WsdError
from wsd_spark.methods.unused import check_overrides
from wsd_spark.model.model import Model
from wsd_spark.opening import open_model
from wsd_spark.pipeline import build as pipeline
from wsd_spark.pipeline.request import BuildRequest
from wsd_spark.pipeline.runtime.display import showing_progress
from wsd_spark.pipeline.runtime.session import NO_CONNECT
from wsd_spark.pipeline.runtime.work import Work, new_attempt, scratch_folder, work_folder
from wsd_spark.pipeline.runtime.workers import Workers
from wsd_spark.pipeline.stages import frames
from wsd_spark.versions.publishing import REJECTED

Location = str | os.PathLike[str]
_LONGEST_NAME = 255  # of a file
_Copier = Callable[[str, Work], None]  # writes a DataFrame's texts to a folder


def build(
    source: Any,
    out: Location,
    settings: Mapping[str, Any] | None = None,
    *,
    config: Location | None = None,
    master: str | None = None,
    work_dir: Location | None = None,
    previous: Location | None = None,
    fresh: bool = False,
    force: bool = False,
) -> Model:
    """Build a model at `out`, and return it. `source` is one or more paths, or a Spark or pandas DataFrame.

    `settings` has keys such as "input.text_column", and the rest are the options of `wsd-spark build`. A Spark session
    that is running is used, and left as it is.
    """
    if not isinstance(settings, Mapping | None):
        raise InputError('settings must be a dictionary, such as {"method": "adagram"}. A file goes in config=.')
    loaded = load_settings(_path(config), settings)
    check_overrides(override_keys(settings), loaded)
    copier = _copier(source, loaded.input)
    inputs = [] if copier else _locations(source)
    request = BuildRequest(inputs, os.fspath(out), loaded, _path(work_dir), _path(previous), fresh=fresh, force=force)
    scratch = scratch_folder(request.out, request.work_dir)
    with showing_progress() as progress, Workers(master, progress, scratch) as workers:
        if copier:
            work = Work(work_folder(locations.absolute(out), request.work_dir), workers, progress)
            summary = _build_from_frame(request, copier, work)
        else:
            summary = pipeline.build(request, workers, progress)
        if summary["status"] == "rejected":
            progress.note(f"{request.out} stays as it is: {REJECTED}")
    return open_model(out)


def _path(location: Location | None) -> str | None:
    return None if location is None else os.fspath(location)


def _locations(source: Any) -> list[str]:
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    is_list = isinstance(source, Iterable) and not hasattr(source, "dtype")  # a column holds texts, and not paths
    given = list(source) if is_list else []
    if not given or not all(isinstance(one, str | os.PathLike) for one in given):
        raise InputError(f"Give a path, a list of paths, or a Spark or pandas DataFrame, not {type(source).__name__}.")
    if any(len(name) > _LONGEST_NAME for one in given for name in os.fspath(one).split("/")):
        raise InputError('These are texts, and not paths. Give them as pandas.DataFrame({"text": texts}).')
    return list(map(os.fspath, given))


def _copier(source: Any, settings: InputSettings) -> _Copier | None:
    import pandas as pd
    from pyspark.sql import DataFrame

    if type(source).__module__.startswith("pyspark.sql.connect"):
        raise WsdError(NO_CONNECT)
    if isinstance(source, DataFrame):
        return partial(frames.copy_texts, frames.spark_texts(source, settings), settings)
    if isinstance(source, pd.DataFrame):
        texts = frames.pandas_texts(source, settings)
        return lambda folder, _: frames.write_texts(texts, settings, folder)
    if hasattr(type(source), "columns"):
        raise InputError("This table is neither Spark's nor pandas'. Convert it, as with to_spark() or to_pandas().")
    return None


def _build_from_frame(request: BuildRequest, copier: _Copier, work: Work) -> dict[str, Any]:
    request.checked_destination([])
    request.check_apart(work.uri)
    copies = locations.join(work.uri, "frames")
    own = locations.join(copies, new_attempt())
    folder = locations.join(own, "parts")
    try:
        with work.exclusively():
            storage.delete(copies)  # what a killed run has left
            copier(folder, work)
        if not storage.exists(folder):
            raise InputError("The DataFrame has no rows.")
        reading = request.settings.input.model_copy(update={"format": "auto"})
        settings = request.settings.model_copy(update={"input": reading})
        return pipeline.build(replace(request, inputs=[folder], settings=settings), work.workers, work.progress)
    finally:
        with suppress(OSError):
            storage.delete(own)
