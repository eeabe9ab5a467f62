"""The figures that sum a model up, for `info` and the report."""

import numpy as np

from wsd_spark.model.model import Model


def size_facts(model: Model) -> dict[str, int]:
    n_senses = np.diff(model.catalogue.offsets)
    return {"words": len(model), "senses": len(model.catalogue), "ambiguous_words": int((n_senses > 1).sum())}


def corpus_facts(model: Model) -> dict[str, int]:
    """Nothing for a model that was not built from a corpus."""
    if model.manifest.build is None:
        return {}
    corpus = model.manifest.build.corpus
    skipped = {f"skipped, {reason}": count for reason, count in corpus.skipped.items()}
    repeated = {"repeated_tokens": corpus.repeated_tokens} if corpus.repeated_tokens else {}
    return {"files": corpus.files, "documents": corpus.documents, "tokens": corpus.tokens, **repeated, **skipped}
