"""What a build is asked to do, and all that it reads."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from wsd_spark import locations, storage
from wsd_spark.config.settings import Settings
from wsd_spark.corpus import recognising, unsupported
from wsd_spark.corpus.inputs import InputPlan
from wsd_spark.encoding.pretrained import Pretrained
from wsd_spark.encoding.source import read_pretrained
from wsd_spark.errors import InputError
from wsd_spark.evaluation.datasets import read_datasets
from wsd_spark.formats.word2vec import read_word2vec
from wsd_spark.methods.method import GivenVectors
from wsd_spark.methods.table import METHODS
from wsd_spark.model.folder import model_files
from wsd_spark.outputs.destination import Destination, files_of
from wsd_spark.pipeline.runtime.work import Stage, digest, fingerprint
from wsd_spark.text.lemmas import check_language
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.versions.publishing import Maker, check_destination

_ANY_CLUSTER = 0  # in place of a number of replicas, so that the same command has the same recipe wherever it runs


@dataclass(frozen=True)
class BuildRequest:
    inputs: Sequence[str]
    out: str
    settings: Settings
    work_dir: str | None = None
    previous: str | None = None
    until: str | None = None  # stop after this stage, and publish nothing
    fresh: bool = False
    force: bool = False

    def __post_init__(self) -> None:
        if self.fresh and self.previous:
            raise InputError("--fresh numbers senses anew, and --previous keeps their numbers. Give only one.")
        if self.settings.vocabulary.lemmas and self.settings.language:
            check_language(self.settings.language)
        if self.until == "centroids" and not self.settings.ice.write_centroids:
            raise InputError("Say where the centroids go, with --set ice.write_centroids=FOLDER.")

    @property
    def other_previous(self) -> str | None:
        """`--previous`, unless that names the folder that is published to."""
        return self.previous if self.previous and locations.path_within(self.previous, self.out) != "" else None

    def with_language(self, plan: InputPlan) -> "BuildRequest":
        """By default it is that of the first file, if that is a dump."""
        if self.settings.language:
            return self
        unsupported.check_fetched(plan.parts[0].spans[0])
        language = recognising.language(plan.files[0].uri, self.settings.input)
        if self.settings.vocabulary.lemmas:
            check_language(language)
        return replace(self, settings=self.settings.model_copy(update={"language": language})) if language else self

    def check_apart(self, work: str) -> None:
        if locations.is_inside(work, self.out) or locations.is_inside(self.out, work):
            raise InputError("--work-dir and --out cannot lie inside each other. Give them separate folders.")

    def checked_destination(self, inputs: Sequence[str]) -> Destination:
        out = Destination(self.out, inputs, self.force)
        maker = Maker.trial if self.settings.pseudowords.pairs else Maker.build
        check_destination(out, maker, takes_over_import=bool(self.previous) and not self.other_previous)
        return out


class Sources:
    """The corpus, the data sets, and the user's own vectors or the encoder."""

    def __init__(self, request: BuildRequest, plan: InputPlan, report: Callable[[str], None]) -> None:
        self._report = report
        self._request = request
        self._settings = request.settings
        self.plan = plan
        self.datasets = [dataset for path in self._settings.publishing.evaluate for dataset in read_datasets(path)]
        self.stamps = storage.stamps(plan.files)
        self._vectors_stamps = storage.stamps(_vectors_files(self._settings.ice.vectors))

    @cached_property
    def files(self) -> list[str]:
        """What no output may replace."""
        files = [file.uri for file, _ in [*self.stamps, *self._vectors_stamps]] + self._settings.publishing.evaluate
        files += (
            files_of(self._settings.encoder.model) if self.pretrained and not self.pretrained.record.revision else []
        )
        previous = self._request.previous
        if previous and not locations.is_inside(previous, self._request.out):
            files += model_files(previous)
        return files

    @cached_property
    def given_vectors(self) -> GivenVectors | None:
        if not self._settings.ice.vectors:
            return None
        words, vectors = read_word2vec(self._settings.ice.vectors, Tokeniser.of(self._settings), self._report)
        return GivenVectors(words, vectors, digest(words, vectors.shape, zlib.crc32(vectors.data)))

    @cached_property
    def pretrained(self) -> Pretrained | None:
        wanted = METHODS[self._settings.method].encoder(self._settings)
        return read_pretrained(wanted.model, wanted.revision, wanted.layer) if wanted else None

    def derived_settings(self, n_tokens: int, slots: int) -> Settings:
        given_size = self.given_vectors.vectors.shape[1] if self.given_vectors else None
        return METHODS[self._settings.method].derive(self._settings, n_tokens, slots, given_size)

    def fingerprint(self, n_tokens: int) -> str:
        """Of all that a build depends on, with files known by their stamps, so that nothing need be read."""
        return fingerprint(
            self.stamps, self._vectors_stamps, self._encoder_digest, self.datasets, self._with_defaults(n_tokens)
        )

    def recipe(self, text: Stage) -> str:
        """Likewise, but by content, and in any release."""
        vectors = self.given_vectors.digest if self.given_vectors else self._encoder_digest
        return digest(text.result["digest"], vectors, self.datasets, self._with_defaults(text.result["tokens"]))

    @property
    def _encoder_digest(self) -> str | None:
        return self.pretrained.record.digest if self.pretrained else None

    def _with_defaults(self, n_tokens: int) -> Settings:
        return METHODS[self._settings.method].derive(self._settings, n_tokens, _ANY_CLUSTER)


def _vectors_files(location: str) -> list[storage.Entry]:
    if not location:
        return []
    entry = storage.stat(locations.absolute(location))
    if entry is None or entry.is_folder:
        raise InputError(f"The file in ice.vectors, {location}, does not exist.")
    return [entry]
