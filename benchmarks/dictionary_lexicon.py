"""Fitting WordNet: convergence, all-words F1, nearest words, links, and rates of tagging.

python -m benchmarks.dictionary_lexicon fit MODEL [--wordnet DIR]
python -m benchmarks.dictionary_lexicon links MODEL FITTED
python -m benchmarks.dictionary_lexicon rate MODEL...
"""

import argparse
import tarfile
import tempfile
import time
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

import wsd_spark
from benchmarks.common import DATA
from wsd_spark.config.dictionary import LexiconSettings
from wsd_spark.corpus.files import open_text
from wsd_spark.dictionary.fit import fit_model, prepare
from wsd_spark.dictionary.link import Link, link_senses, sense_directions
from wsd_spark.dictionary.objective import solve
from wsd_spark.dictionary.readers.any_format import read_lexicon
from wsd_spark.dictionary.word_vectors import word_vectors_of
from wsd_spark.evaluation.datasets import read_dataset
from wsd_spark.evaluation.evaluate import evaluate
from wsd_spark.evaluation.readers.all_words import read_semcor, semcor_files
from wsd_spark.model.model import Model
from wsd_spark.opening import model_of
from wsd_spark.senses.mixtures import mixtures_in


def fit(options: argparse.Namespace) -> None:
    source, lexicon, settings = wsd_spark.load(options.models[0]), read_lexicon(options.wordnet), LexiconSettings()
    problem, random = prepare(word_vectors_of(source), lexicon, settings).problem, np.random.default_rng(1)
    started, first = time.process_time(), solve(problem, settings)
    print(f"Descent: {time.process_time() - started:.1f} CPU-s; {first.n_unsettled} words unsettled")
    print("Loss at steps 0, 1, 2, 5, 10, 20, 50 and the last:", first.losses[[0, 1, 2, 5, 10, 20, 50, -1]].round(5))
    print(f"Longest vector: {np.linalg.norm(first.vectors, axis=1).max():.2f}")
    start = random.normal(size=first.vectors.shape), random.exponential(size=len(first.weights))
    other = solve(problem, settings, start)
    gaps = np.abs(other.weights - first.weights).max(), np.abs(other.vectors - first.vectors).max()
    print(f"From a random start, weights differ by at most {gaps[0]:.5f} and vectors by {gaps[1]:.5f}")
    sets = [read_dataset(Path(options.data, "wsd", "all-words", name)) for name in ("semeval2007", "senseval2")]
    for prior in "fitted", "frequencies":
        model = model_of(fit_model(source, lexicon, LexiconSettings(prior=prior), lambda _: None))
        for result in (evaluate(model, dataset) for dataset in sets):
            baselines = ", ".join(f"{name} {scores['f1']:.1%}" for name, scores in result.baselines.items())
            print(f"{prior}, {result.name}: F1 {result.headline:.1%} ({baselines})")
    for word in "rock", "bank":
        show_nearest(model, source, word)


def show_nearest(model: Model, source: Model, word: str) -> None:
    """Words of the corpus, which the dictionary did not place."""
    vectors = word_vectors_of(source)
    frequent, words = vectors.directions(vectors.targets)[:20_000], vectors.vocabulary.words
    for sense in model.senses(word):
        near = [words[index] for index in np.argsort(-frequent @ model.vector(sense.key))[:7] if words[index] != word]
        print(f"| `{sense.key}` | {sense.label} | {', '.join(near[:6])} |")


def links(options: argparse.Namespace) -> None:
    """How often an occurrence in SemCor has the sense that its induced sense is linked to."""
    induced, fitted = map(wsd_spark.load, options.models)
    with (
        tempfile.TemporaryDirectory() as folder,
        tarfile.open(Path(options.data, "wsd", "semcor3.0.tar.gz")) as archive,
    ):
        archive.extractall(folder, filter="data")
        instances = read_semcor(semcor_files(f"{folder}/semcor3.0/brown1")[::3], "semcor").instances
    shared = {word for word in {one.occurrence.word for one in instances} if word in induced and word in fitted}
    shared = {word for word in shared if len(induced.senses(word)) > 1 and len(fitted.senses(word)) > 1}
    instances = [one for one in instances if one.occurrence.word in shared]
    linked = {link.sense: link for link in link_senses(induced, fitted, sorted(shared), -1)}
    posteriors = induced.posteriors_by_key([one.occurrence for one in instances])
    found = [linked[max(posterior, key=posterior.get)] for posterior in posteriors]
    is_right = np.array([link.target in one.gold for link, one in zip(found, instances, strict=True)])
    chance = np.mean([1 / len(fitted.catalogue.of_word(fitted.word_id(one.occurrence.word))) for one in instances])
    print(f"{len(found):,} occurrences: {is_right.mean():.1%} right, against {chance:.1%} by chance")
    confidences = np.array([link.confidence for link in found])
    for low, high in pairwise([0, 0.4, 0.6, 0.8, 1.01]):
        inside = is_right[(low <= confidences) & (confidences < high)]
        print(f"Confidence {low} to {high}: {inside.mean():.1%} of {len(inside):,}")
    rightly_linked = {link.sense: link for link, right in zip(found, is_right, strict=True) if right}
    show_new_senses(induced, fitted, list(rightly_linked.values()))


def show_new_senses(induced: Model, fitted: Model, links: list[Link]) -> None:
    """How many senses get no link, with their dictionary sense present and with it taken out."""
    directions, catalogue, without = sense_directions(induced), fitted.catalogue, []
    components = mixtures_in(fitted.contents.arrays).component_vectors
    for link in links:
        target, direction = fitted.sense_id(link.target), directions[induced.sense_id(link.sense)]
        others = [sense for sense in catalogue.of_word(catalogue.headword_of[target]) if sense != target]
        without.append((components[others, : len(direction)] @ direction).max(initial=-1))
    for least in 0.35, 0.5:
        present, absent = np.mean([link.similarity < least for link in links]), np.mean(np.less(without, least))
        print(f"No link at {least}, of {len(links):,} senses: {present:.1%}, and {absent:.1%} with the sense taken out")


def rate(options: argparse.Namespace) -> None:
    with open_text(str(min(Path(options.data, "enwiki").glob("core-*")))) as lines:
        texts = [line for line in islice(lines, 6000) if not line.startswith("<")]
    for path in options.models:
        model = wsd_spark.load(path)
        model.tag_arrays(texts[:200])
        started, n_tags = time.process_time(), len(model.tag_arrays(texts).senses)
        seconds, n_tokens = time.process_time() - started, len(model.tokeniser.spans(texts).starts)
        print(f"{path}: {n_tokens:,} tokens; {n_tokens / seconds:,.0f} tokens and {n_tags / seconds:,.0f} tags a CPU-s")


def main() -> None:
    tasks = {"fit": fit, "links": links, "rate": rate}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--data", default=str(DATA))
    parser.add_argument("--wordnet", default="/usr/share/wordnet")
    options = parser.parse_args()
    tasks[options.task](options)


if __name__ == "__main__":
    main()
