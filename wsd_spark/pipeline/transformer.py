"""Tagging and building as stages of a `pyspark.ml` Pipeline."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.ml import Estimator, Transformer
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import StringType
from pyspark.sql.utils import is_remote
from pyspark.util import VersionUtils

from wsd_spark import locations
from wsd_spark.errors import InputError
from wsd_spark.model.model import Model
from wsd_spark.pipeline.runtime.executors import take_task_gpu
from wsd_spark.pipeline.runtime.session import like_the_driver
from wsd_spark.tagged.selection import Selection, fits_column, select, selector_for

_TAGS = (
    "array<struct<start: int, stop: int, word: string, sense: string, probability: float, name: string, fit: float>>"
)
_TEXTS_BYTES = 1 << 20


def _as_saved(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A Pipeline saves its parameters as JSON."""
    return json.loads(json.dumps(dict(settings), default=os.fspath))


class SenseTagger(Transformer, HasInputCol, HasOutputCol, DefaultParamsReadable, DefaultParamsWritable):
    """Adds a column with each text's tags. Saving it saves the model's location, and not the model."""

    model: Param[str] = Param(Params._dummy(), "model", "a model folder that executors see", TypeConverters.toString)
    words: Param[list[str]] = Param(Params._dummy(), "words", "the only words to tag", TypeConverters.toListString)
    minProbability: Param[float] = Param(
        Params._dummy(), "minProbability", "tags that are less probable are left out", TypeConverters.toFloat
    )
    minFit: Param[float] = Param(Params._dummy(), "minFit", "tags with less fit are left out", TypeConverters.toFloat)

    def __init__(
        self,
        *,
        model: Model | str | os.PathLike[str] | None = None,
        inputCol: str | None = None,
        outputCol: str | None = None,
        words: Sequence[str] | None = None,
        minProbability: float | None = None,
        minFit: float | None = None,
    ) -> None:
        super().__init__()
        self._setDefault(inputCol="text", outputCol="tags", words=[], minProbability=0.0, minFit=0.0)
        given: dict[str, object] = {"inputCol": inputCol, "outputCol": outputCol, "words": words}
        given |= {"minProbability": minProbability, "minFit": minFit}
        if isinstance(words, str):
            raise InputError(f"Give SenseTagger a list of words, such as [{words!r}].")
        if model is not None:
            given["model"] = model.contents.uri if isinstance(model, Model) else locations.absolute(model)
        self._set(**{name: value for name, value in given.items() if value is not None})

    def _transform(self, dataset: DataFrame) -> DataFrame:
        if not self.isSet(self.model):
            raise InputError("SenseTagger has no model. Give it model=FOLDER.")
        _check_columns(dataset, self.getInputCol(), self.getOutputCol())
        get = self.getOrDefault
        selection = select(get(self.model), get(self.words), get(self.minProbability), get(self.minFit))

        session = dataset.sparkSession
        with nullcontext() if is_remote() else like_the_driver(session.sparkContext):
            tags = _tagging_udf(selection, session.version)(dataset[self.getInputCol()])
            return dataset.withColumn(self.getOutputCol(), tags)


class SenseInducer(Estimator[SenseTagger], HasInputCol, HasOutputCol, DefaultParamsReadable, DefaultParamsWritable):
    """Builds a model from a column of texts, as `wsd_spark.build` does. `fit` returns a `SenseTagger` of its folder."""

    model: Param[str] = Param(Params._dummy(), "model", "the folder to publish to", TypeConverters.toString)
    settings: Param[dict[str, Any]] = Param(Params._dummy(), "settings", "the build's, by their dotted keys", _as_saved)
    workDir: Param[str] = Param(Params._dummy(), "workDir", "a folder that executors see", TypeConverters.toString)

    def __init__(
        self,
        *,
        model: str | os.PathLike[str] | None = None,
        inputCol: str | None = None,
        outputCol: str | None = None,
        settings: Mapping[str, Any] | None = None,
        workDir: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__()
        self._setDefault(outputCol="tags", settings={}, workDir="")
        given: dict[str, object] = {"inputCol": inputCol, "outputCol": outputCol, "settings": settings}
        given |= {"model": model and locations.absolute(model), "workDir": workDir and locations.absolute(workDir)}
        self._set(**{name: value for name, value in given.items() if value is not None})

    def _fit(self, dataset: DataFrame) -> SenseTagger:
        from wsd_spark.config.loading import flatten
        from wsd_spark.pipeline.interface import build

        if not self.isSet(self.model):
            raise InputError("SenseInducer has nowhere to put its model. Give it model=FOLDER.")
        get = self.getOrDefault
        settings = dict(flatten(get(self.settings)))
        column = self.getInputCol() if self.isSet(self.inputCol) else settings.get("input.text_column", "text")
        _check_columns(dataset, column, self.getOutputCol())  # now, and not after the build
        build(dataset, get(self.model), settings | {"input.text_column": column}, work_dir=get(self.workDir) or None)
        return SenseTagger(model=get(self.model), inputCol=column, outputCol=self.getOutputCol())


def _check_columns(dataset: DataFrame, texts: str, tags: str) -> None:
    if not isinstance(kind := dataset.select(dataset[texts]).schema[0].dataType, StringType):
        raise InputError(f"The column {texts} holds {kind.simpleString()}. SenseTagger needs strings.")
    if tags in dataset.columns:
        raise InputError(f"There is already a column {tags}. Give another outputCol.")


def _tagging_udf(selection: Selection, spark_version: str) -> Callable[[Column], Column]:
    def tag(column: pa.Array) -> pa.Array:
        step = max(1, len(column) * _TEXTS_BYTES // max(column.nbytes, 1))
        starts = range(0, max(len(column), 1), step)
        return pa.concat_arrays([_tag_lists(selection, column.slice(start, step)) for start in starts])

    def tag_series(column: pd.Series) -> pd.Series:
        return pd.Series(tag(pa.array(column.astype(object), pa.string(), from_pandas=True)).to_pylist(), dtype=object)

    # The stubs lack the forms that go by type hints.
    if VersionUtils.majorMinorVersion(spark_version) >= (4, 1) and hasattr(functions, "arrow_udf"):
        return functions.arrow_udf(tag, _TAGS)  # type: ignore[call-overload]
    return functions.pandas_udf(tag_series, _TAGS)  # type: ignore[call-overload]


def _tag_lists(selection: Selection, texts: pa.Array) -> pa.Array:
    take_task_gpu()
    selector = selector_for(selection)
    tags = selector.tag([selector.model.unwrapped(text or "") for text in texts.to_pylist()])
    fields = {
        "start": pa.array(tags.starts, pa.int32()),
        "stop": pa.array(tags.stops, pa.int32()),
        "word": selector.words.take(tags.senses),
        "sense": selector.keys.take(tags.senses),
        "probability": pa.array(tags.probabilities, pa.float32()),
        "name": selector.names.take(tags.senses),
        "fit": fits_column(tags),
    }
    return pa.ListArray.from_arrays(tags.offsets, pa.StructArray.from_arrays(fields.values(), list(fields)))
