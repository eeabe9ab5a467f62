"""The guard against publishing a model of a corpus that has mostly gone missing."""

from wsd_spark.errors import InputError
from wsd_spark.model.model import Model
from wsd_spark.text.vocabulary import Vocabulary

_LEAST_KEPT = 0.5


def check_collapse(earlier: Model, n_tokens: int, vocabulary: Vocabulary) -> None:
    if problem := _collapse(earlier, n_tokens, vocabulary):
        raise InputError(f"Not published: {problem}.\nCheck the input and the settings. If this is meant, add --force.")


def _collapse(earlier: Model, n_tokens: int, vocabulary: Vocabulary) -> str | None:
    old = earlier.catalogue.vocabulary
    build = earlier.manifest.build
    if build and n_tokens < _LEAST_KEPT * build.corpus.tokens:
        return f"the corpus has collapsed from {build.corpus.tokens:,} tokens to {n_tokens:,}"
    if len(vocabulary) < _LEAST_KEPT * len(old):
        return f"the vocabulary has collapsed from {len(old):,} words to {len(vocabulary):,}"
    covered = old.counts[vocabulary.find_all(old.words) >= 0].sum() / max(old.counts.sum(), 1)
    if old.counts.any() and covered < _LEAST_KEPT:
        return f"the vocabulary has collapsed: it covers {covered:.0%} of the previous model's text"
    return None
