"""Every setting of a build. A setting that is left out follows from the corpus: see `derived.py`."""

from typing import Literal

from pydantic import Field

from wsd_spark.config.input import InputSettings
from wsd_spark.config.section import Section


class TokenSettings(Section):
    split: Literal["words", "whitespace"] = Field(
        "words", description="`whitespace` takes tokenised or lemmatised text, such as `bank_NOUN`, as it is."
    )
    fold_case: bool = Field(True, description="Treat `Bank` and `bank` as one word.")


class VocabularySettings(Section):
    min_count: int | None = Field(None, ge=1, description="Fewest occurrences that a word needs.")
    max_size: int = Field(1_000_000, ge=2, le=20_000_000, description="Most words; the most frequent are kept.")
    stop_words: list[str] = Field([], description="Words to leave out.")


class TrainingSettings(Section):
    replicas: int | None = Field(None, ge=1, le=4096, description="Copies of the model that train side by side.")
    epochs: int | None = Field(None, ge=1, le=1000, description="Passes over the corpus.")
    vector_size: int = Field(100, ge=1, le=1024, description="Values in a vector.")
    window: int = Field(5, ge=1, le=100, description="Context words on each side, in training.")
    shrink_window: bool = Field(False, description="Draw each token's window from 1 to `window`, as gensim does.")
    sample: float | None = Field(None, ge=0, le=1, description="Subsampling threshold for frequent words; 0 for none.")
    learning_rate: float = Field(0.025, gt=0, le=0.5, description="The first learning rate, which falls to 0.")
    negatives: int = Field(5, ge=1, le=64, description="Negative samples for each pair, in skip-gram.")
    rounds: int | None = Field(None, ge=1, le=9999, description="Times that the replicas are merged, in all.")
    merge: Literal["scaled", "mean"] = Field(
        "scaled", description="How replicas are merged. The plain `mean` is for comparison: it loses senses."
    )


class AdaGramSettings(Section):
    max_senses: int = Field(5, ge=1, le=64, description="Most senses that one word may get.")
    concentration: float = Field(0.15, ge=0.001, le=100, description="How readily senses are born (AdaGram's α).")


class PseudoWordSettings(Section):
    pairs: int = Field(0, ge=0, le=10_000, description="Pairs of words to conflate and tell apart again.")
    spare: list[str] = Field([], description="Words that are never conflated.")


class Settings(Section):
    method: Literal["ice", "adagram"] = Field("ice", description="How senses are induced.")
    seed: int = Field(1, ge=0, description="The source of all randomness.")
    input: InputSettings = InputSettings()
    tokens: TokenSettings = TokenSettings()
    vocabulary: VocabularySettings = VocabularySettings()
    training: TrainingSettings = TrainingSettings()
    adagram: AdaGramSettings = AdaGramSettings()
    pseudowords: PseudoWordSettings = PseudoWordSettings()
