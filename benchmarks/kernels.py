"""The kernels beside their peers, on one thread."""

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import wsd_spark
from benchmarks.common import ENWIKI, cpu_seconds, encoded, row
from benchmarks.peers import GENSIM, train_gensim
from wsd_spark.arrays import zero_rows
from wsd_spark.config.settings import AdaGramSettings, TrainingSettings
from wsd_spark.dictionary.word_vectors import centroid_rule_of
from wsd_spark.induction.kmeans import kmeans
from wsd_spark.methods.adagram.learner import AdaGram
from wsd_spark.methods.ice.learner import SkipGram
from wsd_spark.methods.ice.rules import CentroidRule
from wsd_spark.senses.occurrences import windows_at
from wsd_spark.text.marks import Stream
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.learner import Chunk

RATE = "tokens per CPU-second"
FILES = [ENWIKI / f"tail-0{number}.txt.bz2" for number in range(3)]


def train(learner, tokens):
    """The trained matrices, and the CPU seconds that one pass took."""
    matrices = [zero_rows(table.n_rows, table.size) for table in learner.tables]
    learner.initialise(matrices, 0)
    learner.train(matrices, Chunk.whole(tokens[:10]), (0.025, 0.025), 0)
    chunk = Chunk.whole(tokens)
    return matrices, cpu_seconds(lambda: learner.train(matrices, chunk, (0.025, 1e-4), 0))


def peak_flops():
    """What the core reaches on a large matrix product."""
    matrix = np.ones((2048, 2048), np.float32)
    return 2 * 2048**3 / min(cpu_seconds(lambda: matrix @ matrix) for _ in range(5))


def adagram_flops(learner, matrices, tokens, training):
    """Per token, at least: a dot product for each live sense and the first unused one, and one update, at each node."""
    offsets, steps = learner.paths
    total, sample = 0, [at for at in range(100, len(tokens) - 100, len(tokens) // 2000) if tokens[at] >= 0]
    for at in sample:
        context = []
        for side in tokens[at + 1 :][: training.window], tokens[at - training.window : at][::-1]:
            context += side[np.cumprod(side >= 0) > 0].tolist()
        nodes = {step >> 1 for word in context for step in steps[offsets[word] : offsets[word + 1]].tolist()}
        total += len(nodes) * 2 * training.vector_size * (min((matrices[2][tokens[at], :5] > 1).sum() + 1, 5) + 2)
    return total / len(sample)


def many_words(tokens, vocabulary, n_words=500_000):
    """The same text, with each rarer word dealt out among many."""
    copies, rng = -(-n_words // (len(vocabulary) - 2000)), np.random.default_rng(0)
    dealt = np.where(tokens >= 2000, 2000 + (tokens - 2000) * copies + rng.integers(copies, size=len(tokens)), tokens)
    counts = np.append(vocabulary.counts[:2000], np.repeat(-(-vocabulary.counts[2000:] // copies), copies))
    order = np.argsort(-counts, kind="stable")
    ranks = np.append(np.argsort(order), -1).astype(np.int32)
    return ranks[dealt], Vocabulary([f"w{word}" for word in order], counts[order])


def adagram_rows(folder, peak):
    tokens, vocabulary = encoded(*FILES)
    part, words = tokens[:1_500_000], tokens[tokens >= 0][:1_500_000]
    lines = np.insert(words, np.arange(3, len(words), 3), -1)
    cases = [
        (f"{(tokens >= 0).sum() / 1e6:.1f}M tokens", (tokens, vocabulary), 100, 5),
        ("vector size 50", (part, vocabulary), 50, 5),
        ("vector size 300", (part, vocabulary), 300, 5),
        ("10 senses", (part, vocabulary), 100, 10),
        ("30 senses", (part, vocabulary), 100, 30),
        ("500k words", many_words(part, vocabulary), 100, 5),
        ("three-word lines", (lines, vocabulary), 100, 5),
    ]
    for name, (stream, known), size, max_senses in cases:
        training, n = TrainingSettings(vector_size=size, sample=0), int((stream >= 0).sum())
        learner = AdaGram(known.counts, training, AdaGramSettings(max_senses=max_senses, concentration=0.1))
        matrices, seconds = train(learner, stream)
        peer = train_gensim(folder, stream, known, training, 1, hierarchical=True)[2]
        yield row(f"AdaGram kernel, {name}", n / seconds, RATE, n / peer, f"{GENSIM}, hierarchical softmax")
        if stream is tokens:
            share = adagram_flops(learner, matrices, tokens, training) * n / seconds / peak
            yield row("AdaGram kernel", 100 * share, "% of peak")


def skipgram_rows(folder, peak):
    tokens, vocabulary = encoded(*FILES)
    for size, length in (100, 5_000_000), (50, 1_500_000), (300, 1_500_000):
        stream, training = tokens[:length], TrainingSettings(vector_size=size, sample=0)
        n, seconds = int((stream >= 0).sum()), train(SkipGram(vocabulary.counts, training), stream)[1]
        peer = train_gensim(folder, stream, vocabulary, training, 1)[2]
        yield row(f"skip-gram kernel, vector size {size}", n / seconds, RATE, n / peer, f"{GENSIM}, 5 negatives")
        if size == 100:
            paragraphs = np.cumsum(stream < 0) * np.where(stream < 0, np.nan, 1)
            pairs = 2 * sum((paragraphs[gap:] == paragraphs[:-gap]).sum() for gap in range(1, 6))
            yield row("skip-gram kernel", 100 * pairs * 6 * 6 * size / seconds / peak, "% of peak")


def clustering_rows(model_path, peak):
    model, (tokens, vocabulary) = wsd_spark.load(model_path), encoded(*FILES)
    stream = np.append(model.catalogue.vocabulary.find_all(vocabulary.words), -1).astype(np.int32)[tokens]
    clouds, seconds, rule = [], 0.0, centroid_rule_of(model)
    rule = CentroidRule(rule.window, rule.temperature, rule.targets, rule.contexts, rule.features)
    marked = Stream.unmarked(stream)
    rule.points(windows_at(marked, np.flatnonzero(stream == 0), rule.window))  # loads the kernel and the vectors
    for word in np.flatnonzero(np.bincount(stream[stream >= 0]) >= 300)[100::25]:
        positions = np.flatnonzero(stream == word)[:2000]
        windows = windows_at(marked, positions, rule.window)
        seconds += cpu_seconds(lambda windows=windows: clouds.append(rule.points(windows)))
    n_points, rng, runs, peers = sum(map(len, clouds)), np.random.default_rng(0), [], []
    yield row("centroid kernel, window 20", n_points / seconds, "occurrences per CPU-second")
    kmeans(clouds[0], 10, rng)
    ours = cpu_seconds(lambda: runs.extend(kmeans(cloud, 10, rng, restarts=3, iterations=300) for cloud in clouds))
    plain = [np.ascontiguousarray(cloud[:, :100]) for cloud in clouds]
    peer = cpu_seconds(lambda: peers.extend(KMeans(10, n_init=3, random_state=0).fit(cloud) for cloud in plain))
    what = f"k-means++ and Lloyd, k = 10, 3 runs, {len(clouds)} words"
    yield row(what, n_points / ours, "points per CPU-second", n_points / peer, "scikit-learn")
    yield row("its inertia", sum(run.inertia for run in runs), "", sum(fit.inertia_ for fit in peers), "scikit-learn")
    seconds = cpu_seconds(lambda: [kmeans(cloud, 16, rng, start="points", iterations=5) for cloud in clouds])
    yield row("k-means kernel", 100 * n_points * 5 * 16 * 200 / seconds / peak, "% of peak")


def run(folder, model_path):
    with threadpool_limits(1):
        peak = peak_flops()
        yield row("peak: a float32 matrix product", peak / 1e9, "GFLOP/s")
        yield from adagram_rows(folder, peak)
        yield from skipgram_rows(folder, peak)
        yield from clustering_rows(model_path, peak)
