"""What people write to induce senses with an encoder: transformers in float32, and then scikit-learn.

python -m benchmarks.usual_script CORPUS OUT BATCH_SIZE WORD...
"""

import pickle
import random
import re
import sys
from pathlib import Path

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoTokenizer, logging

MODEL = "distilbert/distilbert-base-uncased"
MOST_OCCURRENCES = 300


logging.set_verbosity_error()
logging.disable_progress_bar()


class Embedder:
    def __init__(self, batch_size):
        self.tokeniser = AutoTokenizer.from_pretrained(MODEL)
        self.network = AutoModel.from_pretrained(MODEL)
        self.batch_size = batch_size

    @torch.inference_mode()
    def __call__(self, occurrences):
        """Each is a sentence, and the range of the word's characters in it."""
        vectors = []
        for first in range(0, len(occurrences), self.batch_size):
            sentences, starts, stops = zip(*occurrences[first : first + self.batch_size], strict=True)
            pieces = self.tokeniser(
                list(sentences), padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt"
            )
            states = self.network(pieces["input_ids"], pieces["attention_mask"]).last_hidden_state
            for row, offsets, start, stop in zip(states, pieces["offset_mapping"], starts, stops, strict=True):
                vectors.append(row[(offsets[:, 1] > start) & (offsets[:, 0] < stop)].sum(0).numpy())
        return normalize(np.array(vectors))


def find(text, words):
    found = {word: [] for word in words}
    for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
        for token in re.finditer(r"\w+", sentence):
            if token[0].lower() in found:
                found[token[0].lower()].append((sentence, *token.span()))
    return {word: random.Random(0).sample(own, min(len(own), MOST_OCCURRENCES)) for word, own in found.items()}


def cluster(vectors):
    trials = [KMeans(k, random_state=0).fit(vectors) for k in range(2, 7)]
    return max(trials, key=lambda trial: silhouette_score(vectors, trial.labels_))


def main(corpus, out, batch_size, *words):
    embed = Embedder(int(batch_size))
    found = find(Path(corpus).read_text(), words)
    Path(out).write_bytes(pickle.dumps({word: cluster(embed(own)) for word, own in found.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
