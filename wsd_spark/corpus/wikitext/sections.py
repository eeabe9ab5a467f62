"""Dropping headings, and the sections of references and links that close an article."""

import re
from collections.abc import Iterable

from wsd_spark.corpus.wikitext.apparatus import is_apparatus
from wsd_spark.corpus.wikitext.gaps import GAPS
from wsd_spark.corpus.wikitext.names import normal_name
from wsd_spark.corpus.wikitext.passes import Rare

_ALWAYS = """
    references, reference, see also, external links, external link, further reading, footnotes, citations, works cited,
    notes and references, references and notes, references and sources, notes and citations, sources and references,
    références, notes et références, voir aussi, liens externes, lien externe, articles connexes,
    referenser, se även, externa länkar, noter, fotnoter, vidare läsning,
    einzelnachweise, weblinks, siehe auch, anmerkungen, referencias, véase también, enlaces externos,
    voci correlate, collegamenti esterni, altri progetti, referências, ver também, ligações externas,
    referenties, zie ook, externe links, przypisy, zobacz też, linki zewnętrzne,
    примечания, см. также, ссылки, примітки, див. також, посилання, вижте също, външни препратки, бележки,
    مراجع, المراجع, انظر أيضًا, انظر أيضا, وصلات خارجية, सन्दर्भ, संदर्भ, इन्हें भी देखें, बाहरी कड़ियाँ,
    参考文献, 參考文獻, 参考资料, 參考資料, 参见, 參見, 外部链接, 外部連結, 注释, 註釋, 脚注, 関連項目, 外部リンク
"""
_WHEN_CLOSING = """
    notes, sources, bibliography, literature, selected bibliography, primary sources, secondary sources,
    bibliographie, annexes, källor, litteratur, literatur, quellen, notas, bibliografía, fuentes, note, bibliografia,
    bronnen, literatuur, литература, источники, література, джерела, източници, مصادر, 来源
"""
_BLANKS = rb"[ \t%b]*+" % GAPS.encode()
_HEADING = Rare(b"\n=", rb"(={0,5}+)([^\n]*=(?=%b\n)|[^=\n]++==++)%b" % (_BLANKS, _BLANKS))  # text may follow
_LIST_ITEM = re.compile(rb"\n[*#:;][^\n]*+")


def _names(listing: str) -> set[str]:
    return set(map(normal_name, listing.split(",")))


class Sections:
    def __init__(self, unwanted: Iterable[str] = ()) -> None:
        self._unwanted = _names(_ALWAYS) | set(map(normal_name, unwanted))
        self._doubtful = _names(_WHEN_CLOSING)

    def bodies(self, text: bytes) -> bytes:
        """The text of the wanted sections. `text` starts and ends with a line feed.

        A heading such as "Sources" or "Literature" may also head prose. It loses only its lists, and only when no
        ordinary section follows it. Whatever their headings, the last sections go if they have the shape of references.
        """
        lead, *rest = _HEADING.split(text)
        kept = [lead]
        closing = []
        dropped_level = doubtful_level = 0
        for marks, title, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            level = len(marks) + 1
            name = normal_name(title.decode().strip("=' :"))
            if 0 < dropped_level < level:
                continue
            dropped_level = level if name in self._unwanted else 0
            if dropped_level:
                continue
            if not 0 < doubtful_level < level:
                doubtful_level = level if name in self._doubtful else 0
            closing.append(body)
            if not doubtful_level:
                kept += closing
                closing = []
        kept += [_LIST_ITEM.sub(b"\n", body) for body in closing]
        while len(kept) > 1 and is_apparatus(kept[-1].decode()):
            kept.pop()
        return b"\n".join([*kept, b""])
