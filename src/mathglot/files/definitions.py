"""TOML files in which users define something, such as a protocol or a benchmark."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from mathglot.errors import InputError, unknown
from mathglot.files.text import encoding_of, read_lines

Schema = TypeVar("Schema", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    try:
        return tomllib.loads("".join(read_lines(path, encoding_of(path))))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text with backslashes in 'single quotes'."
        ) from None


def validated(kind: type[Schema], given: Mapping[str, Any], path: Path) -> Schema:
    for name in (name for name in given if name not in kind.model_fields):
        raise InputError(f"{path}: {unknown('key', name, kind.model_fields)}")
    try:
        return kind(**given)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        message = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{path}: {': '.join([*map(str, first['loc'][:1]), message])}.") from None
