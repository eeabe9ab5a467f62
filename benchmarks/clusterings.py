"""Each way of clustering, on the same vectors and occurrences: `python -m benchmarks.clusterings`.

Only the tuning sets' words are clustered. The builds share a work directory, so each weighting is trained once.
"""

import tempfile

import wsd_spark
from benchmarks.common import ENWIKI
from benchmarks.quality import TUNING, datasets_at, only
from wsd_spark.config.loading import load_settings
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.induction.kmeans import STARTS
from wsd_spark.pipeline.build import build
from wsd_spark.pipeline.request import BuildRequest
from wsd_spark.pipeline.runtime.progress import Progress
from wsd_spark.pipeline.runtime.workers import Workers

WAYS = ["link", "merge", "fixed", "elbow", "gap", "son"]
CASES = [
    *([f"ice.clustering={way}"] for way in WAYS),
    ["ice.document_weight=0"],
    ["ice.whitening=0"],
    ["ice.rule=vectors"],
    *([f"ice.start={start}"] for start in STARTS if start != "kmeans++"),
    *([f"ice.clustering={way}", "ice.weighting=published"] for way in WAYS),
]


def main(folder, workers):
    print("| Settings | CoarseWSD-20 ARI | Its senses per word | Nouns with one sense |\n|---|--:|--:|--:|")
    for overrides in CASES:
        settings = load_settings(None, ["training.replicas=2", "senses.examples=false", only(TUNING), *overrides])
        request = BuildRequest([str(ENWIKI)], f"{folder}/model", settings, fresh=True)
        model = wsd_spark.load(build(request, workers, Progress())["out"])
        coarse, nouns = (evaluate(model, *datasets_at(path)) for path in TUNING[:2])
        name = ", ".join(f"`{override.removeprefix('ice.')}`" for override in overrides)
        print(f"| {name} | {coarse.headline:.3f} | {coarse.scores['senses']:.1f} | {nouns.headline:.0%} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, Workers(None) as shared:
        main(temporary, shared)
