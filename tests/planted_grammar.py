"""A small corpus with sentences, capitals and kinds of words, in which meanings and topics do not go together."""

import numpy as np

from tests.planted import TOPICS, topic_words

RUN = 50
KINDS = {
    "month": ["June", "July", "April", "August", "May"],
    "modal": ["can", "must", "might", "should", "may"],
    "link": ["however", "moreover", "thus", "instead"],
    "firm": ["Sony", "Nokia", "Intel", "Dell", "Apple"],
    "fruit": ["pear", "plum", "fig", "lime", "apple"],
    "year": [str(year) for year in range(1990, 1999)],
    "verb": ["go", "stay", "try", "wait", "win"],
    "who": ["we", "they", "you"],
    "the": ["the", "its", "our"],
    "of": ["of", "from", "with"],
    "in": ["in", "during", "since"],
    "got": ["bought", "sold", "chose"],
}
ANYWHERE = [
    "{a} {b} {the} {c} {in} {month} {year}, {d} {e}",
    "{a} {who} {modal} {verb} {the} {b} {of} {c} {d}",
    "{a} {b}, {link}, {the} {c} {of} {d} {e}",
]
BY_TOPIC = {0: "{a} {who} {got} {firm} {of} {c} {d} {e}", 1: "{a} {who} {got} {fruit} {of} {c} {d} {e}"}


def document(topic, rng, n_sentences=12):
    forms = [*ANYWHERE, BY_TOPIC[topic], BY_TOPIC[topic]] if topic in BY_TOPIC else ANYWHERE
    sentences = []
    for form in rng.choice(forms, n_sentences):
        words = {kind: own[rng.integers(len(own))] for kind, own in KINDS.items()}
        text = form.format(**words, **dict(zip("abcde", rng.choice(topic_words(topic), 5), strict=True)))
        sentences.append(f"{text[0].upper()}{text[1:]}.")
    return " ".join(sentences)


def documents():
    """Some in a row share a topic, as the paragraphs of a chapter do."""
    rng = np.random.default_rng(0)
    return [document(number // RUN % TOPICS, rng) for number in range(1600)]
