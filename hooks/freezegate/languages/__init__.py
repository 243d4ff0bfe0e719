"""Tests as plain data: the model, its expansion, and one reader for each language."""

from freezegate.ledger.names import JAVASCRIPT

PYTHON = "python"
# Each language is a package here. Those but Python have the modules `paths` and `reader`.
BY_ENDING = {"py": PYTHON, "go": "go", "java": "java", "rs": "rust"} | {end[1:]: "javascript" for end in JAVASCRIPT}


def is_other_code(path: str) -> bool:
    """Whether it is of a language that tree-sitter reads."""
    return language_of(path) not in ("", PYTHON)


def globs_of(language: str) -> list[str]:
    return [f"*.{ending}" for ending, one in BY_ENDING.items() if one == language]


def language_of(path: str) -> str:
    """Empty for a file that no reader takes."""
    _, dot, ending = path.rpartition(".")
    return BY_ENDING.get(ending, "") if dot else ""
