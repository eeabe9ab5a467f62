"""The templates that are known by name, and the words they stand for. `guessing` has rules for all others.

A renderer uses each argument at most once, so that nested templates cannot multiply a page.
"""

import re

from wsd_spark.corpus.wikitext.arguments import Arguments, Renderer
from wsd_spark.corpus.wikitext.gaps import GAP, without_gaps

_MONTHS = "January February March April May June July August September October November December"
_MONTH_NAMES = {f"{n:0{width}}": name for n, name in enumerate(_MONTHS.split(), 1) for width in (1, 2)}
_RANGES = {"-": "–", "–": "–", "x": " × ", "×": " × ", "+/-": " ± ", "to(-)": " to ", "and(-)": " and "}
_RANGES |= {word: f" {word} " for word in ("to", "and", "or", "by")}
_UNITS = {"C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³", "km3": "km³", "sqmi": "sq mi", "sqft": "sq ft"}
_NUMBER = re.compile(r"[-−+]?[0-9][0-9.,/+]*+")
_ORDINAL = re.compile(r"(?:[0-9]++(?:e|er|re)|ier|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})e)(?: siècle)?")


def _argument(*keys: int | str) -> Renderer:
    return lambda arguments: arguments.get(*keys)


def _constant(text: str) -> Renderer:
    return lambda _: text


def nothing(_: Arguments) -> str:
    return GAP


def _joined(separator: str, stop: int | None = None) -> Renderer:
    return lambda arguments: separator.join(filter(None, arguments.values[:stop]))


def _wrapped(before: str, inner: Renderer, after: str = "") -> Renderer:
    return lambda arguments: f"{before}{text}{after}" if (text := inner(arguments)) else ""


def _last(arguments: Arguments) -> str:
    return "".join(arguments.values[-1:])


def _convert(arguments: Arguments) -> str:
    """The measure as written, without its conversion: 93 m, 5 to 7 km, 6 ft 2 in."""
    values = arguments.values
    at = 1
    while at + 1 < len(values) and values[at] in _RANGES:
        at += 2
    amount = "".join(_RANGES.get(value, value) for value in values[:at])
    compound = at + 2 < len(values) and _NUMBER.fullmatch(values[at + 1])
    return " ".join([amount, *(_UNITS.get(value, value) for value in values[at : at + (3 if compound else 1)])])


def _value(arguments: Arguments) -> str:
    power = _wrapped("×10<sup>", _argument("e"), "</sup>")(arguments)
    return f"{arguments.get(1)}{power} {arguments.get('u', 'ul')}".strip()


def _fraction(arguments: Arguments) -> str:
    *whole, numerator, denominator = ["1"] * (2 - len(arguments.values)) + arguments.values
    return " ".join([*whole, f"{numerator}/{denominator}"]) if arguments.values else "/"


def _date(arguments: Arguments) -> str:
    """Year, month and day as numbers."""
    month = arguments.get(2)
    return " ".join(filter(None, [arguments.get(3), _MONTH_NAMES.get(month, month), arguments.get(1)]))


def _as_of(arguments: Arguments) -> str:
    opening = "" if arguments.get("bare") else "as of " if arguments.get("lc") else "As of "
    return arguments.get("alt") or opening + _date(arguments)


def _numeral(arguments: Arguments) -> str:
    return arguments.get(1) if re.fullmatch("[IVXivx]+|[0-9]+", arguments.get(1)) else ""


def _if(arguments: Arguments) -> str:
    return arguments.get(2 if without_gaps(arguments.get(1)) else 3) or GAP


def _switch(arguments: Arguments) -> str:
    return arguments.get(arguments.get(1).lower(), "#default") or "".join(arguments.values[1:][-1:]) or GAP


def _japanese(arguments: Arguments) -> str:
    first, *others = [value for value in arguments.values[:3] if value] or [""]
    return f"{first} ({', '.join(others)})" if others else first


def _ship(prefix: str) -> Renderer:
    return _wrapped(f"{prefix} ", _argument(1))


def _list(arguments: Arguments) -> str:
    return "".join(f"\n* {value}" for value in arguments.values) + "\n"


_FIRST = _argument(1, "text")
_QUOTED = _argument("text", "quote", "quotetext", "citation", "texte", 1)

_BY_NAMES: dict[str, Renderer] = {
    # Parser functions
    "formatnum:, #formatdate:, #dateformat:, #language:, padleft:, padright:": _FIRST,
    "lc:, lcfirst:": lambda arguments: arguments.get(1).lower(),
    "uc:": lambda arguments: arguments.get(1).upper(),
    "ucfirst:": lambda arguments: arguments.get(1)[:1].upper() + arguments.get(1)[1:],
    "#if:": _if,
    "#ifeq:": lambda arguments: arguments.get(3 if arguments.get(1) == arguments.get(2) else 4) or GAP,
    "#switch:": _switch,
    "plural:": lambda arguments: arguments.get(2) if arguments.get(1) == "1" else arguments.get(3, 2),
    "grammar:, gender:": _argument(2),
    # Notes, which most Wikipedias have copied under these names. They stand for nothing, wherever they are put.
    "sfn, sfnp, sfnm, efn, efn-ua, efn-lr, refn, rp, harv, harvnb, ref, note, ref label, note label": nothing,
    "citation needed, fact, dead link, webarchive, wayback, anchor, flagicon, #tag:, defaultsort:": nothing,
    "anker, fn, הערה, audio, cite, hatnote, main, main article, see also, further, about": nothing,
    # Formatting
    "nowrap, nobr, nobreak, small, smaller, big, larger, large, midsize, nobold, noitalic, em, strong, b, i, u": _FIRST,
    "sc, smallcaps, small caps, smallcaps all, sup, sub, var, mvar, code, kbd, samp, mono, tt, underline": _FIRST,
    "abbr, tooltip, vanchor, visible anchor, unicode, polytonic, nastaliq, music, keypress, key press, vr": _FIRST,
    "nts, number, sic, not a typo, typo, proper name": _FIRST,
    "petites capitales, pc, exp, ind, abréviation, abréviation discrète, incise, versalita, japonais": _FIRST,
    "citation needed span, cn span, clarify span, référence nécessaire, refnec, référence souhaitée": _FIRST,
    "flag, flagu, flagcountry, taxlink, vern, gloss, n-g, non-gloss definition, grec ancien, rom, romain": _FIRST,
    "resize, color, colour, font color, script, transl, transliteration, rtl-lang, nq": _last,
    "angbr, angle bracket": _wrapped("⟨", _FIRST, "⟩"),
    "linktext, chem, chem2, fchim": _joined(""),
    # Languages and links
    "lang, langue, langx, llang, wikt-lang": _argument("text", "texte", 2),
    "zh, lang-zh": _argument("c", "s", "t", "p", 1),
    "nihongo, nihongo2, nihongo3": _japanese,
    "ill, interlanguage link, interlanguage link multi, illm, ill2": _argument("lt", 1),
    "lien": _argument("texte", "fr", 1, "trad"),
    "link-en, le": _argument(3, 1),
    "w": _argument(2, 1),
    "l, m, link, mention": lambda arguments: arguments.get(3, 2) if arguments.get(1).islower() else "",
    "term": _argument(2, 1),
    "clarify": lambda arguments: arguments.get("text") or GAP,
    "sort": _argument(2, 1),
    "harvtxt": _joined(" ", 3),
    "ship": _joined(" ", 2),
    "sclass, sclass-, sclass2, sclass2-": _joined("-class ", 2),
    **{name.lower(): _ship(name) for name in ("USS", "HMS", "SS", "RMS", "MV", "HMAS", "SMS")},
    # Numbers and dates
    "convert, cvt": _convert,
    "val": _value,
    "höhe": _wrapped("", _FIRST, " m"),
    "frac, sfrac, fraction, bruch": _fraction,
    "unité, nombre, nb, dunité, tmp, sortname, bibleref, bibleverse, monarque, souverain": _joined(" ", 2),
    "date, date-, date de naissance, date de décès, date sport, fecha, datum": _joined(" ", 3),
    "birth date, death date, birth date and age, death date and age, start date, end date, dts": _date,
    "as of": _as_of,
    "circa, c.": lambda arguments: f"c. {arguments.get(1)}",
    "heure": _joined(" h ", 2),
    "euro": _wrapped("", _FIRST, " €"),
    "us$, usd": _wrapped("US$", _FIRST),
    "e": lambda arguments: _wrapped("×10<sup>", _FIRST, "</sup>")(arguments) or "e",
    "s, s-, siècle, -s, -s-": _wrapped("", _numeral, "e siècle"),
    "s2, s2-, sp, sp-": lambda arguments: " ".join(arguments.values).replace(" e ", "e ").removesuffix(" e"),
    "numéro, n°": _wrapped("no ", _FIRST),
    # Quotations and lists
    "citation, cita, citat": _wrapped("« ", _argument(1), " »"),  # the English one has only named arguments
    "quote, blockquote, quotation, cquote, bquote, poem quote, poemquote, citation bloc, zitat": _wrapped(
        "\n\n", _QUOTED, "\n\n"
    ),
    "columns-list, div col, colonnes, plainlist, flatlist": lambda arguments: (
        f"\n{text}\n" if (text := _last(arguments)).startswith(("*", "#")) else ""
    ),
    "bulleted list, ordered list, unbulleted list, ubl": _list,
    "hlist": _joined(", "),
}
_CONSTANTS = {
    "nbsp, space, spaces, thinsp, espace": " ",
    "ndash, en dash, endash, --": "–",
    "mdash, em dash, emdash, mdashb": "—",
    "snd, spnd, sndash, spaced ndash, spaced en dash, dash": " – ",
    "·, dot, middot, •, bull": " · ",
    "'": "&#39;",
    "'s": "&#39;s",
    "' \", '\"": '&#39;"',
    "\" ', \"'": '"&#39;',
    "=": "=",
    "shy, wbr, zwsp, zwj, zwnj, lrm, rlm": "\xad",
    "!, pipe": "&#124;",
    "pi": "π",
    "er": "er",
    "re": "re",
    "av jc, avjc, av. j.-c.": "av. J.-C.",
    "ap jc, apjc": "ap. J.-C.",
    "etc., etc": "etc.",
}
_BY_NAMES |= {names: _constant(text) for names, text in _CONSTANTS.items()}
_RENDERERS = {name.replace(" ", ""): renderer for names, renderer in _BY_NAMES.items() for name in names.split(", ")}


def renderer(name: str) -> Renderer | None:
    """How to render the template of a lower-case name, which is often also spelt without its spaces."""
    if found := _RENDERERS.get(name.replace(" ", "")):
        return found
    if name.startswith("lang-"):
        return _FIRST
    if _ORDINAL.fullmatch(name):  # the French {{1er}} and {{XIXe siècle}}
        return _constant(re.sub("^[ivx]+", lambda numeral: numeral[0].upper(), name))
    return None
