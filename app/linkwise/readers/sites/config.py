"""A generator's settings and included files. They are read as data, and never run."""

import tomllib
from pathlib import Path
from typing import Any

import orjson
import yaml

from linkwise.errors import InvalidInputError
from linkwise.readers.decoding import decode
from linkwise.readers.pages.front_matter import read_yaml

_MAX_BYTES = 4 * 1024 * 1024


def read_text(path: Path) -> str:
    """A small file's text. Empty if there is no such file."""
    if not path.is_file():
        return ""
    if path.stat().st_size > _MAX_BYTES:
        raise InvalidInputError(f"it may have {_MAX_BYTES >> 20} MB at most")
    return decode(path.read_bytes())


def read_settings(path: Path) -> dict[str, Any]:
    return table(read_data(path))


def read_data(path: Path) -> Any:
    parse: Any = {".toml": tomllib.loads, ".json": orjson.loads}.get(path.suffix, read_yaml)
    try:
        text = read_text(path)
        return parse(text) if text.strip() else {}
    except (InvalidInputError, OSError, yaml.YAMLError, ValueError, RecursionError) as error:
        raise unreadable(path, error) from None


def unreadable(path: Path, error: Exception) -> InvalidInputError:
    reason = " ".join(str(error).split())
    return InvalidInputError(f"{path}: {reason}. Repair it, or use --site plain")


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The settings under some keys, or none. A list of plugins counts as a table by name."""
    if isinstance(value, list):
        tables = (item if isinstance(item, dict) else {str(item): {}} for item in value)
        value = {name: settings for each in tables for name, settings in each.items()}
    if not isinstance(value, dict):
        return {}
    return table(value.get(keys[0]), *keys[1:]) if keys else value


def text_of(settings: dict[str, Any], key: str, default: str = "") -> str:
    value = settings.get(key)
    if isinstance(value, list) and value:  # `!ENV [NAME, default]`
        value = value[-1] if len(value) > 1 else None
    return str(value) if isinstance(value, str) or type(value) in (int, float) else default


def is_off(value: Any) -> bool:
    return str(value).lower() in ("false", "no", "off")
