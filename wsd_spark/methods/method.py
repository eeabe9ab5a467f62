"""What a method provides, and what a build provides for it.

Queries import every `Method`, so each leaves Numba and pydantic to the functions that only a build calls.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from wsd_spark.methods.defaults import default_rounds, fill, shared_defaults

if TYPE_CHECKING:
    from wsd_spark.arrays import Array
    from wsd_spark.config.settings import EncoderSettings, Settings, TrainingSettings
    from wsd_spark.encoding.pretrained import Pretrained
    from wsd_spark.model.catalogue import Catalogue
    from wsd_spark.model.scorer import Scorer
    from wsd_spark.model.stored import Contents
    from wsd_spark.senses.mixtures import WordSenses
    from wsd_spark.senses.occurrences import Occurrences
    from wsd_spark.senses.rules import Rule
    from wsd_spark.text.marks import Stream
    from wsd_spark.text.vocabulary import Vocabulary
    from wsd_spark.training.learner import Learner


class GivenVectors(NamedTuple):
    """The user's own word vectors, which stand in for training."""

    words: list[str]
    vectors: Array
    digest: str


class TrainingPass(NamedTuple):
    make_learner: Callable[[Array], Learner]
    """From the word counts. It goes to the executors."""
    settings: TrainingSettings


class Product(Protocol):
    """What a stage has left in the work directory. It is small enough to go with a task."""

    def array(self, name: str) -> Array: ...


@dataclass(frozen=True)
class JoinedProduct:
    """The arrays with these `names` from one product, and the rest from another."""

    first: Product
    names: Collection[str]
    rest: Product

    def array(self, name: str) -> Array:
        return (self.first if name in self.names else self.rest).array(name)


class Stages(Protocol):
    """A stage runs only if the build has not yet run it with the same `key`: all else that its result depends on."""

    vocabulary: Vocabulary
    n_tokens: int
    given_vectors: GivenVectors | None
    pretrained: Pretrained | None

    def train(self, training: TrainingPass, key: Sequence[object]) -> Product:
        """The learner's tables, trained on the executors."""

    def excerpt(self) -> Stream:
        """Some random passages of the corpus, for the driver."""

    def compute(self, name: str, key: Sequence[object], make: Callable[[], Mapping[str, Array]]) -> Product:
        """The arrays that `make` gives on the driver."""

    def quick_senses(self, learnt: Product, settings: Settings) -> Product:
        """The arrays of the `Mixtures` that `settings.method` induces, with nothing to describe them."""


class Inducer(Protocol):
    @property
    def rule(self) -> Rule: ...

    @property
    def word_vectors(self) -> Array:
        """A row for each word, near those of words with the same topics."""

    def induce(self, words: Sequence[Occurrences]) -> list[WordSenses]:
        """Each word's senses, which do not depend on the others that come with it."""


class Method(ABC):
    name: str  # as `method` has it in the settings, and in a manifest
    sections: tuple[str, ...]  # the sections of the settings that it reads, beside those that all methods share

    @abstractmethod
    def defaults(self, settings: Settings, n_tokens: int) -> dict[str, Any]:
        """Its choice for the derived settings, by their dotted keys."""

    @abstractmethod
    def unused(self, settings: Settings) -> Iterator[tuple[str, str]]:
        """Sections or keys that it will not read, each with words that complete "It has no effect ..."."""

    @abstractmethod
    def keeps_function_words_whole(self, settings: Settings) -> bool:
        """Whether it sees for itself that "the" has one sense. If not, the commonest words may not split."""

    @abstractmethod
    def passes(self, settings: Settings, n_tokens: int) -> list[TrainingPass]:
        """What a build is sized by. Senses are induced after each."""

    @abstractmethod
    def learn(self, stages: Stages, settings: Settings) -> Product:
        """Run the stages that its inducer needs."""

    @abstractmethod
    def inducer(
        self, learnt: Product, vocabulary: Vocabulary, may_split: Array, settings: Settings, described: bool
    ) -> Inducer:
        """`may_split` says of each word whether it may get several senses. Only `described` ones need vectors."""

    @abstractmethod
    def scorer(self, contents: Contents, catalogue: Catalogue) -> Scorer: ...

    def encoder(self, settings: Settings) -> EncoderSettings | None:
        """If it has one, the sampled occurrences of the words that may split are encoded for its inducer."""
        return None

    def derive(self, settings: Settings, n_tokens: int, slots: int, given_size: int | None = None) -> Settings:
        """Fill in every derived setting that the user left out. `given_size` is that of the user's own vectors."""
        settings = fill(settings, shared_defaults(n_tokens, slots) | self.defaults(settings, n_tokens))
        if given_size:
            training = settings.training.model_copy(update={"vector_size": given_size})
            settings = settings.model_copy(update={"training": training})
        return fill(settings, {"training.rounds": default_rounds(settings.training, n_tokens)})
