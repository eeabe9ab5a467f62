"""How input files are read."""

import codecs
from typing import Literal

from pydantic import Field, field_validator

from wsd_spark.config.section import Section

Format = Literal["text", "dump", "wikiextractor", "jsonl", "csv", "tsv", "parquet"]


class InputSettings(Section):
    format: Literal["auto", Format] = Field("auto", description="Format of every file; auto goes by name and start.")
    encoding: str = Field("utf-8", description="Encoding of text files. XML declares its own.")
    text_column: str = Field("text", min_length=1, description="Column or JSON key that holds the text.")
    id_column: str = Field("id", min_length=1, description="Column or JSON key that holds a document's id, if any.")
    title_column: str = Field("title", min_length=1, description="Column or JSON key that holds the title, if any.")
    max_bad_share: float = Field(0.01, ge=0, le=1, description="Largest share of records that may be unreadable.")
    part_bytes: int = Field(32_000_000, ge=1, description="Bytes of text that one task reads, roughly.")
    drop_sections: tuple[str, ...] = Field((), description="Further headings of dump sections to leave out.")

    @field_validator("encoding")
    @classmethod
    def _canonical_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"{name!r} is not a text encoding; try utf-8, utf-16, cp1252 or latin-1") from None
        return codecs.lookup(name).name.removesuffix("-sig")
