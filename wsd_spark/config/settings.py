"""Every setting of a build. A setting that is left out follows from the corpus: see `Method.derive`."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from wsd_spark.config.input import InputSettings
from wsd_spark.config.section import LANGUAGE_CODE, Section

Term = Annotated[str, Field(max_length=200)]


def derived(default: Any, how: str, **field: Any) -> Any:
    """A setting that the method chooses unless the user does. `default` holds only outside a build."""
    return Field(default, json_schema_extra={"derived": how}, **field)


class TokenSettings(Section):
    split: Literal["words", "whitespace"] = Field(
        "words", description="`whitespace` takes tokenised or lemmatised text, such as `bank_NOUN`, as it is."
    )
    fold_case: bool = Field(True, description="Treat `Bank` and `bank` as one word.")


class VocabularySettings(Section):
    min_count: int = derived(
        20, "7 at 1M tokens, 20 at 62M, 48 at 2B", ge=1, description="Fewest occurrences that a word needs."
    )
    max_size: int = Field(1_000_000, ge=2, le=20_000_000, description="Most words; the most frequent are kept.")
    stop_words: list[str] = Field([], description="Words to leave out.")
    terms: list[Term] = Field(
        [],
        max_length=1_000_000,
        description="Phrases and spellings with punctuation, each kept as one word. A list, or a file with one a line.",
    )
    lemmas: bool = Field(False, description="A word's inflected forms share its senses. It needs `language`.")
    count_repeats: bool = Field(False, description="Learn from every copy of a repeated paragraph or sentence.")


class TrainingSettings(Section):
    replicas: int = derived(
        1, "the tasks that can run at once", ge=1, le=4096, description="Copies of the model that train side by side."
    )
    epochs: int = derived(1, "more for a smaller corpus", ge=1, le=1000, description="Passes over the corpus.")
    vector_size: int = Field(100, ge=1, le=1024, description="Values in a vector.")
    window: int = derived(5, "10, or 5 for adagram", ge=1, le=100, description="Context words on each side.")
    shrink_window: bool = derived(
        False, "on, or off for adagram", description="Draw each token's window from 1 to `window`, as gensim does."
    )
    sample: float = derived(
        1e-4,
        "0.001 up to 0.6M tokens, 0.0001 from 6M",
        ge=0,
        le=1,
        description="Subsampling threshold for frequent words; 0 for none.",
    )
    learning_rate: float = Field(0.025, gt=0, le=0.5, description="The first learning rate, which falls to 0.")
    negatives: int = Field(5, ge=1, le=64, description="Negative samples for each pair, in skip-gram.")
    negatives_per_draw: int = derived(
        1,
        "1; up to 5 from 10M tokens, without lemmas",
        ge=1,
        le=8,
        description="Most of those that one drawn word stands for. At 1, skip-gram takes twice as long as at 5.",
    )
    rounds: int = derived(
        20,
        "more for more tokens and replicas",
        ge=1,
        le=9999,
        description="Times that the replicas are merged, in all.",
    )
    round_growth: float = Field(
        1.5, ge=1, le=4, description="Round r of R ends at (r/R) to this power of the way. At 1, rounds are equal."
    )
    merge: Literal["scaled", "mean"] = Field(
        "scaled", description="How replicas are merged. The plain `mean` is for comparison: it loses senses."
    )


class SenseSettings(Section):
    words: list[Term] = Field(
        [],
        description="Only these words may get several senses; by default any may. Each is a term. A list, or a file.",
    )
    window: int = Field(
        20,
        ge=1,
        le=100,
        description="Context words on each side, in tagging and clustering.",
    )
    temperature: float = derived(
        1.0, "calibrated for each rule", gt=0, description="Divides a context's scores; higher is less confident."
    )
    max_occurrences: int = derived(
        2000,
        "2000; 500 for an unguided adagram; 300 for encoder",
        ge=10,
        le=100_000,
        description="The expected size of the uniform sample that is taken of a frequent word's occurrences.",
    )
    min_occurrences: int = derived(
        20, "20, or 10 for encoder", ge=1, description="Fewest occurrences in the corpus that a sense must win."
    )
    min_prior: float = Field(0.02, ge=0, lt=0.5, description="Least share of its word's occurrences that it must win.")
    examples: bool = Field(True, description="Keep example sentences in the model. Turn off for a private corpus.")

    def least_share(self, count: int) -> float:
        """Of the occurrences of a word with this count, the share that a sense must win."""
        return max(self.min_prior, self.min_occurrences / count)

    @property
    def min_sample(self) -> int:
        """The fewest sampled occurrences that are worth dividing into senses."""
        return min(2 * self.min_occurrences, self.max_occurrences // 2)


class AdaGramSettings(Section):
    max_senses: int = Field(5, ge=1, le=64, description="Most senses that one word may get.")
    concentration: float = derived(
        0.05, "0.05, or 0.15 unguided", ge=0.001, le=100, description="How readily senses are born (AdaGram's α)."
    )
    guided_share: float = Field(
        0.95,
        ge=0,
        le=1,
        description="A quick clustering gives the senses for this share of training. 0 is the published method.",
    )
    ambiguous_below: float = derived(
        0.7,
        "0.7, or 0.25 unguided",
        ge=-2,
        le=2,
        description="A word has several senses if some of its prototypes are less alike than this.",
    )
    distinct_below: float = derived(
        0.7,
        "0.7, or 0.55 unguided",
        ge=-2,
        le=2,
        description="Prototypes of such a word that are more alike than this are one sense.",
    )


class IceSettings(Section):
    vectors: str = Field("", description="A word2vec file, text or binary, to use instead of training skip-gram.")
    weighting: Literal["improved", "published"] = Field(
        "improved", description="`published` has only the paper's centroid: no frames, and no substitutes."
    )
    whitening: float = Field(0.7, ge=0, le=1, description="How far the improved weighting evens out the directions.")
    document_weight: float = Field(
        1.0, ge=0, description="Weight of the word's other occurrences in the same passage, while clustering."
    )
    clustering: Literal["link", "merge", "fixed", "elbow", "gap", "son"] = derived(
        "link",
        "link, or elbow with the published weighting",
        description="How a word's centroids become senses; docs/methods.md describes each way.",
    )
    start: Literal["space", "points", "partition", "farthest", "kmeans++", "afkmc2"] = Field(
        "kmeans++", description="How k-means starts."
    )
    restarts: int = Field(1, ge=1, le=100, description="Runs of k-means, of which the best is kept.")
    k: int = derived(
        3, "3 for fixed, else 6", ge=1, le=64, description="Senses for `fixed`, and the most for `elbow` and `gap`."
    )
    fine_clusters: int = Field(24, ge=2, le=64, description="Most clusters that `link` and `merge` start from.")
    ambiguous_below: float = Field(
        -0.055,
        ge=-2,
        le=2,
        description="`link`: a word has several senses if their substitutes' likeness, less the usual, is below this.",
    )
    distinct_below: float = Field(
        0.26, ge=-2, le=2, description="`link`: clusters of such a word that are more alike than this are one sense."
    )
    merge_above: float = Field(
        0.55, ge=-1, le=1, description="`merge`: clusters whose sense vectors have a higher cosine are one sense."
    )
    rule: Literal["centroid", "vectors"] = Field(
        "centroid", description="Tag by the nearest centres, or by how well each sense vector predicts the context."
    )
    write_centroids: str = Field(
        "", description="A folder for each sampled occurrence's centroid and sense, as Parquet."
    )

    @property
    def has_frames(self) -> bool:
        return self.weighting == "improved"


class EncoderSettings(Section):
    model: str = Field(
        "distilbert/distilbert-base-uncased",
        min_length=1,
        description="A Transformer encoder: its name on Hugging Face, or a folder on the driver.",
    )
    revision: str = Field("", description="Its branch, tag or commit on Hugging Face. By default the latest.")
    layer: int = Field(0, ge=0, description="The layer whose states are clustered. 0 chooses one by the model's depth.")
    ambiguous_below: float = Field(
        0.095,
        ge=-2,
        le=2,
        description="A word has several senses if some groups of its states are less alike than this.",
    )
    distinct_below: float = Field(
        0.12, ge=-2, le=2, description="Clusters of such a word that are more alike than this are one sense."
    )


class PseudoWordSettings(Section):
    pairs: int = Field(0, ge=0, le=10_000, description="Pairs of words to conflate and tell apart again.")
    seed: int = Field(0, ge=0, description="Chooses the pairs, so that builds with other seeds can be compared.")
    spare: list[str] = Field([], description="Words that are never conflated.")


class PublishingSettings(Section):
    evaluate: list[str] = Field([], description="Data sets to score the model on. The scores are stored in it.")
    max_drop: float | None = Field(
        None, ge=0, description="Refuse to publish if a score is further than this below the previous model's."
    )
    keep_versions: int = Field(2, ge=2, description="Versions that the model folder keeps, the new one included.")


class Settings(Section):
    method: Literal["ice", "adagram", "encoder"] = Field(
        "ice",
        description="`ice` (instance-context embeddings) clusters contexts; `adagram` is adaptive skip-gram; "
        "`encoder` clusters the states of a pretrained Transformer.",
    )
    language: str = Field(
        "",
        pattern=LANGUAGE_CODE,
        description="The text's ISO 639 code, such as `en`, for letter case and lemmas. By default a dump's own.",
    )
    seed: int = Field(1, ge=0, description="The source of all randomness.")
    input: InputSettings = InputSettings()
    tokens: TokenSettings = TokenSettings()
    vocabulary: VocabularySettings = VocabularySettings()
    training: TrainingSettings = TrainingSettings()
    senses: SenseSettings = SenseSettings()
    adagram: AdaGramSettings = AdaGramSettings()
    ice: IceSettings = IceSettings()
    encoder: EncoderSettings = EncoderSettings()
    pseudowords: PseudoWordSettings = PseudoWordSettings()
    publishing: PublishingSettings = PublishingSettings()

    @model_validator(mode="after")
    def _check_together(self) -> "Settings":
        if self.publishing.max_drop is not None and not (self.publishing.evaluate or self.pseudowords.pairs):
            raise ValueError("publishing.max_drop needs scores to compare: name data sets in publishing.evaluate")
        if self.ice.vectors and self.pseudowords.pairs:
            raise ValueError("pseudowords.pairs cannot go with ice.vectors, which has no vectors for pseudo-words")
        if self.method != "ice" and (self.ice.vectors or self.ice.write_centroids):
            raise ValueError('ice.vectors and ice.write_centroids need method = "ice"')
        return self
