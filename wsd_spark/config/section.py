"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict

LANGUAGE_CODE = "^([a-z]{2,3})?$"  # ISO 639, or none


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
