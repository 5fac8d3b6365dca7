"""One benchmark's entry in `dataset_args`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from mathglot.config import refusals

COMMON = frozenset(
    {"subset_list", "levels", "split", "few_shot_num", "system_prompt"}
    | {"protocol", "prompt_template", "few_shot_prompt_template"}
)


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value or []


Text = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[Text], BeforeValidator(_as_list)]


class DatasetArgs(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    subset_list: Names = []
    """Languages, or for PolyMath also pairs such as `en-low`."""
    levels: Names = []
    split: str | None = None
    protocol: Text | None = None
    few_shot_num: int | None = Field(default=None, ge=0)
    system_prompt: str | None = None
    prompt_template: Text | dict[str, str] | None = None
    few_shot_prompt_template: Text | dict[str, str] | None = None
    local_path: Text | None = None
    """A folder, a file or a hub repository. `dataset_id` is the same."""

    # For `fresh`.
    seed: int | None = None
    size: int | None = Field(default=None, ge=1)

    # For a user's file.
    columns: dict[str, str] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None
    language: str | None = None
    skip_empty: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = [*cls.model_fields, "dataset_id"]
        given = refusals.screened(given, known, refusals.DATASET, "dataset_args key")
        alias = given.pop("dataset_id", None)
        if alias and given.get("local_path", alias) != alias:
            raise ValueError("local_path and dataset_id are one setting, so give only one")
        return given | ({"local_path": alias} if alias else {})
