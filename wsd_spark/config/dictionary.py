"""The settings of `fit-lexicon` and `train-tagger`."""

from typing import Literal

from pydantic import Field

from wsd_spark.config.section import LANGUAGE_CODE, Section


class LexiconSettings(Section):
    prior: Literal["auto", "fitted", "order", "frequencies"] = Field(
        "auto", description="Where priors come from. `auto` is the lexicon's frequencies if it has any, else `fitted`."
    )
    language: str = Field(
        "",
        pattern="^([a-z]{2,3}|none)?$",
        description="Which of a file's languages is read, and whose rules of inflection apply (`en`, `sv` or `none`). "
        "Default: the lexicon's, or English if it names none.",
    )
    attraction: float = Field(7.0, gt=0, le=1000, description="How hard its neighbours pull a sense's vector.")
    ridge: float = Field(2.5, ge=0.01, description="How hard a sense's vector is held to its anchor.")
    anchoring: float = Field(0.25, ge=0, le=1, description="The anchor, as a share of the word's own vector.")
    pull: float = Field(0.5, ge=0.01, description="How hard the weights are held to a guess from the number of edges.")
    steps: int = Field(200, ge=1, le=100_000, description="Most steps of descent for a word.")
    tolerance: float = Field(1e-4, gt=0, description="A word has converged when no step moves anything this far.")
    window: int = Field(20, ge=1, le=100, description="Context words on each side, in disambiguation.")
    temperature: float = Field(0.18, ge=0.001, description="A lower one trusts the context more, and the prior less.")


class FitSettings(Section):
    lexicon: LexiconSettings = LexiconSettings()


class TaggerSettings(Section):
    cell: Literal["lstm", "gru"] = Field("lstm", description="The recurrent cell.")
    units: int = Field(74, ge=1, le=2048, description="Size of each reader's state.")
    hidden: int = Field(200, ge=1, le=4096, description="Size of the hidden layer that all words share.")
    window: int = Field(30, ge=1, le=500, description="Most tokens that a reader sees. It stays within the sentence.")
    topic_window: int = Field(
        70, ge=0, le=500, description="Tokens on each side whose mean vector is used; 0 for none."
    )
    dropout: float = Field(0.5, ge=0, lt=1, description="Dropout before and after the hidden layer.")
    word_dropout: float = Field(0.1, ge=0, lt=1, description="Share of context words replaced by a placeholder.")
    noise: float = Field(0.4, ge=0, description="Gaussian noise on word vectors, in standard deviations.")
    learning_rate: float = Field(0.003, gt=0, le=1, description="Adam's step.")
    vector_rate: float = Field(0.0, ge=0, le=1, description="Adam's step for word vectors; 0 freezes them.")
    batch_size: int = Field(64, ge=1, description="Labelled occurrences in a batch.")
    epochs: int = Field(40, ge=1, le=10_000, description="Most passes over the labels.")
    patience: int = Field(3, ge=1, description="Epochs without a better held-out score before training stops.")
    held_out: float = Field(0.1, ge=0, le=0.5, description="Share of the sentences that early stopping is judged on.")
    refit: bool = Field(True, description="Train again on all labels, for the best number of epochs.")
    device: Literal["auto", "cpu"] = Field("auto", description="`auto` trains on a CUDA GPU if there is one.")


class TrainSettings(Section):
    seed: int = Field(1, ge=0, lt=1 << 63, description="The source of all randomness.")
    language: str = Field(
        "",
        pattern=LANGUAGE_CODE,
        description="The text's ISO 639 code, for letter case. A model given as vectors or fallback has its own.",
    )
    tagger: TaggerSettings = TaggerSettings()
