"""What is asked of stored models, through documented calls alone. Answers are plain JSON values."""

from contextlib import chdir

import pandas as pd

import wsd_spark
from wsd_spark.tagged.concordance import concordance

MODELS = ["ice", "adagram", "imported", "lexicon", "tagger"]
WORDS = ["bank", "rock", "bass", "crane"]


def texts_in(folder):
    return (folder / "texts.txt").read_text().splitlines()


def model_answers(folder, name):
    model, texts = wsd_spark.load(folder / name), texts_in(folder)
    keys = [sense.key for word in WORDS for sense in model.senses(word)]
    asked = [(word, text) for word in WORDS for text in texts if word in text.split()]
    answers = {
        "words": list(model),
        "senses": {word: [sense._asdict() for sense in model.senses(word)] for word in model},
        "examples": {key: [example._asdict() for example in model.examples(key)] for key in keys},
        "counts": model.inventory()["count"].tolist(),
        "disambiguations": [model.disambiguate(word, text)._asdict() for word, text in asked],
        "tags": [[list(tag) for tag in tags] for tags in model.tag(texts)],
    }
    if name != "tagger":
        answers["vectors"] = {key: model.vector(key).tolist() for key in keys}
        answers["similar"] = model.most_similar(keys, 3)
        answers["embedded"] = model.embed(texts).tolist()
    return answers


def concordance_answers(folder):
    entries = [entry for word in WORDS for entry in concordance(folder / "tagged", word)]
    return {
        "lines": {entry.sense: [entry.occurrences, [line._asdict() for line in entry.lines]] for entry in entries},
        "tags": pd.read_parquet(folder / "tagged").to_dict("list"),
        "texts": pd.read_parquet(folder / "tagged" / "_text").to_dict("list"),
    }


def pipeline_answers(folder, spark):
    from pyspark.ml import PipelineModel

    frame = spark.createDataFrame([(text,) for text in texts_in(folder)], "body string")
    with chdir(folder):
        rows = PipelineModel.load(str(folder / "pipeline")).transform(frame).collect()
    return [[tag.asDict() for tag in row.found] for row in rows]
