"""A small corpus with known senses."""

import numpy as np

TOPICS = 8
AMBIGUOUS = {"bank": (0, 1), "rock": (2, 3), "bass": (4, 5), "crane": (6, 7)}
PLAIN = ["loan", "reed", "drum", "flint", "trout", "cello", "heron", "winch"]
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def topic_words(topic):
    return [f"t{_LETTERS[topic]}{a}{b}" for a in _LETTERS[:4] for b in _LETTERS[:10]]


def sentence(word, topic, rng=None):
    """`word` among the words of a topic."""
    words = (rng or np.random.default_rng(0)).choice(topic_words(topic), 12).tolist()
    return " ".join([*words[:6], word, *words[6:]])


def write_corpus(path, seed=0, n_documents=1200, ambiguous=AMBIGUOUS):
    """One document a line, each on one topic. An ambiguous word occurs in its topics, and a plain word in one."""
    rng, lines = np.random.default_rng(seed), []
    for number in range(n_documents):
        topic = number // 10 % TOPICS
        own = [PLAIN[topic], *(word for word, topics in ambiguous.items() if topic in topics)]
        words = rng.choice(topic_words(topic), 100).tolist()
        for place, word in zip(rng.choice(100, 25, replace=False), [*own, *own, *["the"] * 25], strict=False):
            words[place] = word
        lines.append(" ".join(words) + ".")
    path.write_text("\n".join(lines) + "\n")
    return path
