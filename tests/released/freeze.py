"""Stores what a release writes, and its answers: `python freeze.py NAME`, with that release installed.

Only documented commands and calls are used, so that this runs under any release. A stored archive never changes.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1]))

from tests.planted import AMBIGUOUS, sentence, topic_words, write_corpus  # noqa: E402
from tests.released.answers import MODELS, concordance_answers, model_answers, pipeline_answers  # noqa: E402

BUILD = ["training.vector_size=16", "training.replicas=2", "training.epochs=12", "training.sample=0.01"]
TAGGER = ["tagger.units=8", "tagger.hidden=16", "tagger.epochs=12", "tagger.batch_size=16", "tagger.learning_rate=0.01"]


def run(*arguments, settings=()):
    program = [sys.executable, "-c", "from wsd_spark.cli.app import main; main()"]
    subprocess.run([*program, *arguments, *(f"--set={setting}" for setting in settings)], check=True)


def write_inputs():
    write_corpus(Path("corpus.txt"), n_documents=400)
    write_corpus(Path("earlier.txt"), n_documents=400, ambiguous=AMBIGUOUS | {"bank": (0, 1, 2)})
    texts = [sentence(word, topic) for word, topics in AMBIGUOUS.items() for topic in topics]
    texts += [f"Café 😀 {sentence('BANK', 0)}. {sentence('rock band', 2)}", "nothing known"]
    Path("texts.txt").write_text("\n".join(texts) + "\n")
    senses = [
        f"{word.replace(' ', '_')}.{topic},{word},n,{' '.join(topic_words(topic)[:6])}"
        for word, topics in (AMBIGUOUS | {"rock band": (2,)}).items()
        for topic in topics
    ]
    Path("lexicon.csv").write_text("\n".join(["sense,word,pos,gloss", *senses]))
    random = np.random.default_rng(0)
    labels = [f"crane,{sentence('crane', 6 + row % 2, random)},{['bird', 'machine'][row % 2]}" for row in range(80)]
    Path("labels.csv").write_text("\n".join(["word,sentence,sense", *labels]))


def write_outputs():
    run("build", "earlier.txt", "--out", "ice", settings=BUILD)  # so that `ice` has two versions and a retired number
    run("build", "corpus.txt", "--out", "ice", "--previous", "ice", settings=BUILD)
    run("build", "corpus.txt", "--out", "adagram", settings=[*BUILD, "method=adagram"])
    run("export", "adagram", "--format", "adagram", "--out", "senses.adagram")
    run("import", "senses.adagram", "--out", "imported")
    run("fit-lexicon", "ice", "lexicon.csv", "--out", "lexicon")
    run("train-tagger", "labels.csv", "--vectors", "ice", "--fallback", "lexicon", "--out", "tagger", settings=TAGGER)
    run("tag", "ice", "texts.txt", "--out", "tagged")
    run("report", "ice", "--out", "report.html", "--top", "1")
    run("export", "lexicon", "--format", "word2vec", "--out", "senses.txt")
    run("export", "lexicon", "--format", "parquet", "--out", "senses.parquet")
    run("evaluate", "ice", "labels.csv", "--keys", "keys")


def write_pipeline(spark):
    from pyspark.ml import Pipeline

    from wsd_spark.pipeline.transformer import SenseTagger

    tagger = SenseTagger(inputCol="body", outputCol="found", words=["bank", "rock"], minProbability=0.6)
    tagger.set(tagger.model, "ice")  # a relative location, so that the archive can be unpacked anywhere
    Pipeline(stages=[tagger]).fit(spark.createDataFrame([("",)], "body string")).save("pipeline")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main(name):
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        write_outputs()
        spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
        write_pipeline(spark)
        answers = {model: model_answers(Path(folder), model) for model in MODELS}
        answers["tagged"] = concordance_answers(Path(folder))
        answers["pipeline"] = pipeline_answers(Path(folder), spark)
        Path("answers.json").write_text(json.dumps(answers))
        with tarfile.open(HERE / f"{name}.tar.xz", "x:xz") as archive:
            for path in sorted(Path().iterdir()):
                if path.suffix != ".work":
                    archive.add(path, filter=anonymous)


if __name__ == "__main__":
    main(sys.argv[1])
