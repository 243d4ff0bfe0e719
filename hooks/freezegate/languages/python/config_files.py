"""pytest's settings, read from any of the files that can hold them."""

from __future__ import annotations

import shlex
from typing import Any

from freezegate.errors import Invalid

LISTS = ("addopts", "testpaths", "python_files", "python_classes", "python_functions", "norecursedirs")


def parse(data: bytes, path: str) -> dict[str, list[str]] | None:
    """Each setting as a list of words; None if pytest would go on to the next file."""
    name = path.rpartition("/")[2].removeprefix(".")
    try:
        text = data.decode("utf-8-sig")
        section = _from_toml(text, name) if name.endswith(".toml") else _from_ini(text, name)
        if section is None:
            return {} if name.startswith("pytest.") else None
        return {key: _words(key, value) for key, value in section.items()}
    except (ValueError, AttributeError, RecursionError) as error:
        raise Invalid(f"{path}: pytest's settings cannot be read ({error}); correct the file") from None


def _from_toml(text: str, name: str) -> Any:
    import tomli

    document = tomli.loads(text)
    if name == "pytest.toml":
        return document.get("pytest")
    table = document.get("tool", {}).get("pytest", {})
    return table.get("ini_options", table or None)


def _from_ini(text: str, name: str) -> Any:
    import configparser

    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    if f"[{section}]" not in text:
        return None
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True, default_section="")
    try:
        parser.read_string(text, name)
    except configparser.Error as error:
        raise ValueError(" ".join(str(error).split())) from None
    return {key: value or "" for key, value in parser.items(section)} if parser.has_section(section) else None


def _words(key: str, value: object) -> list[str]:
    if isinstance(value, list):
        return [str(item) for item in value]
    return shlex.split(str(value)) if key in LISTS else str(value).strip().splitlines()
