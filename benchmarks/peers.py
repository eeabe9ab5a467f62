"""gensim at its best: already tokenised text in a file, with its vocabulary built beforehand."""

import time
from importlib.metadata import version

import numpy as np
from gensim.models import Word2Vec

GENSIM = f"gensim {version('gensim')}"


def write_tokens(path, tokens, vocabulary):
    spellings = np.array([f"{word} " for word in vocabulary.words] + ["\n"], object)
    with open(path, "w") as file:
        for start in range(0, len(tokens), 10**6):
            file.write("".join(spellings[tokens[start : start + 10**6]]))


def train_gensim(folder, tokens, vocabulary, training, workers, hierarchical=False):
    """The trained model, and the wall and CPU seconds of training alone."""
    write_tokens(folder / "tokens.txt", tokens, vocabulary)
    model = Word2Vec(
        sg=1,
        hs=hierarchical,
        negative=0 if hierarchical else training.negatives,
        vector_size=training.vector_size,
        window=training.window,
        shrink_windows=training.shrink_window,
        sample=training.sample,
        min_count=1,
        workers=workers,
    )
    model.build_vocab_from_freq(dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True)))
    wall, cpu, n_tokens = time.perf_counter(), time.process_time(), int((tokens >= 0).sum())
    model.train(corpus_file=str(folder / "tokens.txt"), total_words=n_tokens, epochs=training.epochs)
    return model, time.perf_counter() - wall, time.process_time() - cpu
