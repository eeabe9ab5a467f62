"""Which words are inflected forms of others. Only a build asks: a model keeps the answers for its own words."""

from collections.abc import Collection

from wsd_spark.errors import SettingsError
from wsd_spark.text.tokeniser import Tokeniser

_SHORTEST_FORM = 3  # shorter ones, such as "us", are as often abbreviations
_NOT_IN_A_WORD = set(" -.")  # the lists also spell out numbers and abbreviations


def check_language(language: str) -> None:
    try:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    except ImportError:
        remedy = 'In the project\'s folder, run: pip install ".[lemmas]"'
        raise SettingsError(f"vocabulary.lemmas needs simplemma. {remedy}") from None
    if language not in SUPPORTED_LANGUAGES:
        raise SettingsError(
            f"vocabulary.lemmas needs the setting language, such as language=en. It is {language!r}, "
            f"and there are lemmas for {', '.join(sorted(SUPPORTED_LANGUAGES))}."
        )


def lemmas_by_form(language: str, tokeniser: Tokeniser, kept: Collection[str]) -> dict[str, str]:
    """From simplemma's lists. A form stays a word if it is `kept`, or has forms of its own, as *saw* has *saws*."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    lemmas: dict[str, str] = {}
    for listed_form, listed_lemma in DefaultDictionaryFactory().get_dictionary(language).items():
        form, lemma = tokeniser.word(listed_form), tokeniser.word(listed_lemma)
        is_outranked = form in lemmas and listed_form != form  # a name gives way to the common word
        if form != lemma and not is_outranked and _NOT_IN_A_WORD.isdisjoint(lemma):
            lemmas[form] = lemma
    words = {*lemmas.values(), *kept}
    return {form: lemma for form, lemma in lemmas.items() if form not in words and len(form) >= _SHORTEST_FORM}
