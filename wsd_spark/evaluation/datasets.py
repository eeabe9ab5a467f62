"""Recognising a data set by its contents."""

import os
import re
from collections.abc import Callable, Sequence

from wsd_spark import locations, storage
from wsd_spark.corpus.files import compression, extension
from wsd_spark.errors import InputError
from wsd_spark.evaluation.readers import all_words, labels, wordlists
from wsd_spark.evaluation.readers.coarsewsd import read_coarsewsd
from wsd_spark.evaluation.readers.lines import read_text, read_xml
from wsd_spark.evaluation.readers.semeval import is_semeval, read_semeval
from wsd_spark.evaluation.readers.senseval import read_lexical_sample
from wsd_spark.evaluation.sets import Dataset, LabelledSet

_EXTENSIONS = {"csv", "tsv", "tab", "txt", "jsonl", "ndjson"}
_NOT_DATA = re.compile(r"readme|licen[cs]e|[.~]", re.IGNORECASE)
_XML_FILE = re.compile(r"[^.].*\.(data\.xml|(train|test)(\.mod|\.xml)?)")
_TEST_SET = re.compile(r".*[.-]test")


def read_dataset(path: str | os.PathLike[str]) -> Dataset:
    """The one set at `path`."""
    first, *others = read_datasets(path)
    if others:
        names = ", ".join(dataset.name for dataset in [first, *others])
        raise InputError(f"{os.fspath(path)} holds several sets ({names}). Give the path of one.")
    return first


def read_datasets(path: str | os.PathLike[str]) -> list[Dataset]:
    """The set at `path`, or the sets directly inside that folder."""
    uri = os.fspath(path)
    entry = storage.stat(uri)
    if entry is None:
        raise InputError(f"There is no file or folder {uri}. Check the path.")
    if not entry.is_folder:
        return [_read_file(uri)]
    if sets := _read_folder(uri) or [dataset for child in storage.entries(uri) for dataset in _read_child(child)]:
        return sets
    raise InputError(
        f"{uri} holds no data set. Give a SemEval folder with its gold.key, a CoarseWSD-20, SemCor or Senseval folder, "
        "or a file of labelled sentences, word pairs or words."
    )


def read_training_sets(paths: Sequence[str], report: Callable[[str], None]) -> list[LabelledSet]:
    """The labelled sets at some paths. A test split that shares its path with other sets is left out."""
    chosen = []
    for path in paths:
        found = [dataset for dataset in read_datasets(path) if isinstance(dataset, LabelledSet)]
        if not found:
            raise InputError(f"{path} has no labelled sentences. Give a table of word, sentence and sense.")
        for dataset in found:
            if len(found) > 1 and _TEST_SET.fullmatch(dataset.name):
                report(f"Left out {dataset.name}, which is a test set.")
                continue
            chosen.append(dataset)
            for message in dataset.notes:
                report(message)
    return chosen


def _read_child(entry: storage.Entry) -> list[Dataset]:
    if entry.is_folder:
        return _read_folder(entry.uri)
    is_data = extension(entry.uri) in _EXTENSIONS and not _NOT_DATA.match(locations.name(entry.uri))
    return [_read_file(entry.uri)] if is_data else []


def _read_folder(uri: str) -> list[Dataset]:
    name = locations.name(locations.absolute(uri))
    if is_semeval(uri):
        return [read_semeval(uri, name)]
    if files := all_words.semcor_files(uri):
        return [all_words.read_semcor(files, name)]
    marked = [e.uri for e in storage.entries(uri) if not e.is_folder and _XML_FILE.fullmatch(locations.name(e.uri))]
    return [*map(_read_file, marked), *read_coarsewsd(uri, name)]


def _read_markup(uri: str, name: str, text: str) -> Dataset:
    if "<contextfile" in text[:1000]:
        return all_words.read_semcor([uri], name)
    root = read_xml(uri)
    if next(root.iter("lexelt"), None) is not None:
        return read_lexical_sample(uri, root)
    if root.find("text/sentence") is not None:
        return all_words.read_unified(uri, root)
    raise InputError(f"{uri} is not lexical-sample, all-words or SemCor XML. For a SemEval set, give its folder.")


def _read_file(uri: str) -> Dataset:
    name = os.path.splitext(locations.name(uri))[0]
    name = os.path.splitext(name)[0] if compression(uri) else name
    text = read_text(uri)
    lines = wordlists.content_lines(text)
    if not lines:
        raise InputError(f"{uri} is empty. Give a file of labelled sentences, word pairs or words.")
    first = lines[0][1]
    if first.startswith("<"):
        return _read_markup(uri, name, text)
    if first.startswith(("{", "[")):
        return labels.read_labels(uri, name, text, "jsonl")
    if wordlists.is_pair(first):
        return wordlists.read_pairs(uri, name, lines)
    if wordlists.is_word(first) and not labels.has_header(uri, text):  # a table may have a title of one word
        return wordlists.read_words(uri, name, lines)
    return labels.read_labels(uri, name, text, "csv")
