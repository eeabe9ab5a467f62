"""The files that come with a corpus, and are not part of it."""

import re
from collections.abc import Collection

from wsd_spark import locations
from wsd_spark.corpus import files
from wsd_spark.corpus.recognising import BY_EXTENSION

BOOKKEEPING = re.compile(
    r"\..*|_SUCCESS|_(common_)?metadata|_(started|committed)_\d+|_temporary|_spark_metadata|_delta_log"
    r"|__MACOSX|Thumbs\.db|desktop\.ini|.*_\$folder\$|dumpstatus\.json|dataset_(infos?|dict)\.json"
    r"|(?i:(.*[-_.])?(md5|sha\d+|check)sums?(\.txt|\.asc|\.sig|\.gpg)?|.*\.(md5|sha\d+))",
    re.DOTALL,
)
_NOTICE = re.compile(
    r"(?i:readme([-_.][a-z]{2})?|licen[cs]e)(\.(md|txt|rst))?"
    r"|(LICEN[CS]E-[\w.-]+|COPYING|NOTICE|CITATION|CONTRIBUTING|CHANGELOG)(\.(md|txt|rst|cff|bib))?"
)
_IN_A_REPOSITORY = re.compile(r"stats\.xml|eval\.log|requirements\.txt|.*\.(py|ya?ml|png|jpe?g|gif|svg)", re.IGNORECASE)
_BESIDE_SAVED_DATASET = re.compile(r"state\.json|cache-\w+\.arrow")  # a cache holds the same rows again


def companions(folder: str, uris: Collection[str]) -> set[str]:
    """Among all the files below a folder: those that describe it, as in a Hugging Face or treebank repository."""
    names = {uri: locations.name(uri) for uri in uris}
    saved = {_parent(uri) for uri, name in names.items() if name == "dataset_info.json"}
    found = {uri for uri, name in names.items() if _parent(uri) in saved and _BESIDE_SAVED_DATASET.fullmatch(name)}
    notices = {uri for uri, name in names.items() if _NOTICE.fullmatch(name)}
    others = [uri for uri, name in names.items() if uri not in notices and not BOOKKEEPING.fullmatch(name)]
    if not any(files.extension(uri) in BY_EXTENSION for uri in others):
        notices = {uri for uri in notices if _parent(uri) == folder.rstrip("/")}
    tools = {uri for uri in others if _IN_A_REPOSITORY.fullmatch(names[uri])}
    return found | notices | tools if notices and len(tools) < len(others) else found


def _parent(uri: str) -> str:
    return uri.rpartition("/")[0]
