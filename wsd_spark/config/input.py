"""How input files are read."""

from pydantic import Field

from wsd_spark.config.section import Section


class InputSettings(Section):
    encoding: str = Field("utf-8", description="Encoding of text files. XML declares its own.")
