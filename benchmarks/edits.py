"""What edits and fit achieve on CoarseWSD-20: `python -m benchmarks.edits MODEL`.

Each induced sense is named after the label that most of its sentences have, as a reader would name it.
"""

import sys
from collections import Counter

import numpy as np
from sklearn.metrics import roc_auc_score

import wsd_spark
from benchmarks.quality import datasets_at
from wsd_spark.edits.applying import with_edits
from wsd_spark.edits.record import WordEdits
from wsd_spark.opening import model_of

N_EXAMPLES, N_DRAWS, FEWEST_TESTS = 5, 5, 10


def tagged(model, instances):
    """The number of each one's sense, and its fit."""
    _, batch, targets = model.locate([one.occurrence for one in instances])
    senses = model.scorer.posteriors(batch, targets).best
    return model.catalogue.numbers[senses], model.fit.of_many(batch, targets.firsts, senses)


def labels_of(instances):
    return np.array([max(one.gold, key=one.gold.get) for one in instances])


def names_by_majority(model, instances):
    numbers, labels = tagged(model, instances)[0], labels_of(instances)
    return {int(number): str(Counter(labels[numbers == number]).most_common(1)[0][0]) for number in set(numbers)}


def with_examples(model, word, instances, names, rng):
    """The word's edits, and which sentences they leave for testing."""
    labels, names, examples = labels_of(instances), dict(names), {}
    is_test = np.ones(len(instances), bool)
    is_first = np.array([one.occurrence.text.split().count(word) == 1 for one in instances])
    for label in map(str, np.unique(labels)):
        drawn = rng.permutation(np.flatnonzero((labels == label) & is_first))[:N_EXAMPLES]
        is_test[drawn] = False
        if label not in names.values():
            names[100 + len(names)] = label
        number = min(number for number in names if names[number] == label)
        examples[number] = [instances[index].occurrence.text for index in drawn]
    return WordEdits(names, examples=examples), is_test


def examples(model, words, names):
    before, after, recovered = [], [], []
    for draw in range(N_DRAWS):
        rng = np.random.default_rng(draw)
        drawn = {word: with_examples(model, word, instances, names[word], rng) for word, instances in words.items()}
        edited = model_of(with_edits(model, {word: edits for word, (edits, _) in drawn.items()}))
        for word, (edits, is_test) in drawn.items():
            labels = labels_of(words[word])[is_test]
            for scores, one in (before, model), (after, edited):
                is_right = np.array(list(map(edits.names.get, tagged(one, words[word])[0][is_test]))) == labels
                scores.append(is_right.mean())
            recovered += [is_right[labels == label].mean() for label in set(labels) - set(names[word].values())]
    print(f"Accuracy on the other sentences: {np.mean(before):.3f}, and {np.mean(after):.3f} with examples")
    print(f"Recall of the {len(recovered) // N_DRAWS} senses that the model lacked: {np.mean(recovered):.3f}")


def fit(model, words, names):
    """All the senses of one meaning are dropped."""
    areas = []
    for turn in range(max(len(set(own.values())) for own in names.values())):
        meanings = {word: sorted(set(own.values())) for word, own in names.items()}
        dropped = {word: own[turn] for word, own in meanings.items() if len(own) > max(turn, 1)}
        edits = {w: WordEdits(drop=[n for n in names[w] if names[w][n] == label]) for w, label in dropped.items()}
        edited = model_of(with_edits(model, edits))
        for word, label in dropped.items():
            if (is_dropped := labels_of(words[word]) == label).sum() >= FEWEST_TESTS:
                areas.append(roc_auc_score(is_dropped, -tagged(edited, words[word])[1]))
    print(f"Area under the ROC curve, as the mean of {len(areas)} dropped meanings: {np.mean(areas):.3f}")
    fits = np.concatenate([tagged(model, instances)[1] for instances in words.values()])
    print(
        "Sentences with a fit under 0.01, 0.05, 0.5:", *(f"{(fits < least).mean():.1%}" for least in (0.01, 0.05, 0.5))
    )


if __name__ == "__main__":
    loaded = wsd_spark.load(sys.argv[1])
    (dataset,) = datasets_at("wsi/coarsewsd20")
    by_word = {instances[0].occurrence.word: instances for instances in dataset.words.values()}
    majorities = {word: names_by_majority(loaded, instances) for word, instances in by_word.items()}
    examples(loaded, by_word, majorities)
    fit(loaded, by_word, majorities)
