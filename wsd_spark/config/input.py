"""How input files are read."""

import codecs
import re
from typing import Literal

from pydantic import Field, field_validator

from wsd_spark.config.section import Section

Format = Literal["text", "dump", "wikiextractor", "jsonl", "csv", "tsv", "parquet", "arrow", "wet", "conllu"]
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")  # for an argument, in `templates`


class InputSettings(Section):
    format: Literal["auto", Format] = Field("auto", description="Format of every file; auto goes by name and start.")
    encoding: str = Field("utf-8", description="Encoding of text files. XML declares its own.")
    text_column: str = Field("text", min_length=1, description="Column or JSON key of the text. `a.b` is nested.")
    id_column: str = Field("id", min_length=1, description="Column or JSON key that holds a document's id, if any.")
    title_column: str = Field("title", min_length=1, description="Column or JSON key that holds the title, if any.")
    markup: Literal["auto", "none", "html", "wikitext"] = Field(
        "auto", description="What the text column holds. With auto, each cell goes by its own tags or brackets."
    )
    lines: Literal["auto", "documents", "wrapped"] = Field(
        "auto", description="Whether every line break ends a paragraph, or in wrapped text only a blank line does."
    )
    max_bad_share: float = Field(0.01, ge=0, le=1, description="Largest share of records that may be unreadable.")
    part_bytes: int = Field(32_000_000, ge=1, description="Bytes of text that one task reads, roughly.")
    drop_sections: tuple[str, ...] = Field((), description="Further headings of dump sections to leave out.")
    namespaces: tuple[int, ...] = Field((0,), min_length=1, description="Numbers of the dump's namespaces to read.")
    templates: dict[str, str] = Field({}, description='The words of further templates, such as `höhe = "{1} m"`.')

    @field_validator("templates")
    @classmethod
    def _each_argument_once(cls, templates: dict[str, str]) -> dict[str, str]:
        """Or else nested templates could multiply a page."""
        for name, pattern in templates.items():
            keys = PLACEHOLDER.findall(pattern.lower())
            if len(set(keys)) < len(keys):
                raise ValueError(f"{name!r} uses an argument twice")
        return templates

    @field_validator("encoding")
    @classmethod
    def _canonical_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"{name!r} is not a text encoding; try utf-8, utf-16, cp1252 or latin-1") from None
        return codecs.lookup(name).name.removesuffix("-sig")
