"""Opening a lexicon of any format."""

from wsd_spark import storage
from wsd_spark.corpus import files, tables
from wsd_spark.dictionary.lexicon import Lexicon
from wsd_spark.dictionary.readers.lmf import read_lmf
from wsd_spark.dictionary.readers.sense_table import read_sense_table
from wsd_spark.dictionary.readers.wordnet import read_wordnet
from wsd_spark.dictionary.readers.wordnets import combined
from wsd_spark.errors import InputError

_FORMATS = "Give WordNet's dict folder, a WN-LMF or SALDO .xml file, or a .csv, .tsv or .jsonl table of senses."


def read_lexicon(uri: str, *others: str, language: str = "") -> Lexicon:
    """`others` are further WN-LMF files, such as one that the first requires. `language` chooses among several."""
    if missing := [location for location in (uri, *others) if not storage.exists(location)]:
        raise InputError(f"There is no file or folder {missing[0]}. Check the path.")
    if others and (odd := [location for location in (uri, *others) if files.extension(location) != "xml"]):
        raise InputError(f"{odd[0]} is not a WN-LMF .xml file, and only those can be given together.")
    if (entry := storage.stat(uri)) and entry.is_folder:
        lexicon = read_wordnet(uri)
    elif files.extension(uri) == "xml":
        lexicon = combined(uri, read_lmf([uri, *others]), language)
    elif files.extension(uri) in tables.FORMATS:
        lexicon = read_sense_table(uri)
    else:
        raise InputError(f"{uri} is not named as a lexicon.\n{_FORMATS}")
    if not lexicon.entries:
        raise InputError(f"{uri} holds no senses.\n{_FORMATS}")
    if broken := next((one for one in lexicon.entries if not one.key or "\n" in one.key), None):
        raise InputError(f"{uri}: a sense of {broken.lemma!r} has no usable id. Give it one, on one line.")
    return lexicon
