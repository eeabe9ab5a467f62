"""A model whose answers a test can work out by hand."""

import numpy as np

from wsd_spark.model.results import Sense

SENSES = {
    "bank": {"money": (0.75, [1, 0, 0]), "river": (0.25, [0, 1, 0])},
    "coin": {"money": (1.0, [1, 0, 0])},
    "shore": {"river": (1.0, [0, 1, 0])},
    "cloud": {"rain": (1.0, [0, 0, 1])},
}


class CueModel:
    """A sense is named after its cue, and has probability `certainty` where the cue is in the text."""

    catalogue = None

    def __init__(self, certainty=1.0):
        self.certainty = certainty

    def __contains__(self, word):
        return word in SENSES

    def senses(self, word):
        return [Sense(f"{word}#{cue}", prior) for cue, (prior, _) in SENSES[word].items()]

    def vector(self, key):
        word, cue = key.split("#")
        return np.array(SENSES[word][cue][1], np.float32)

    def posteriors_by_key(self, occurrences):
        return [self._posterior(word, text) if word in self else None for word, text, _, _ in occurrences]

    def _posterior(self, word, text):
        return {f"{word}#{cue}": self.certainty if cue in text else 1 - self.certainty for cue in SENSES[word]}


def labelled_csv(words=("bank",)):
    """Ten sentences for each of two senses of each word."""
    rows = [f"{word},the {word} and the {cue},{cue.upper()}\n" for word in words for cue in ["money", "river"] * 10]
    return "word,sentence,sense\n" + "".join(rows)
