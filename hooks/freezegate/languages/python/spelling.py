"""A file's text with its names spelled as Python reads them, so that a search of the text agrees with the parser.

Python takes the compatibility form (NFKC) of a name, so the micro sign is a Greek mu, and a wide letter is plain.
"""

from __future__ import annotations

import re
import warnings
from importlib.util import decode_source
from keyword import iskeyword

from freezegate.languages.python.prose import possible_code

WORD = r"(?<![\w\x80-\U0010ffff])(?a:\w*)[^\x00-\x7f][\w\x80-\U0010ffff]*"  # one that is not all ASCII
MARK = "word_at_"


def as_read(data: bytes) -> str:
    """Raises SyntaxError, ValueError or LookupError if it cannot be decoded."""
    text = decode_source(data)
    if text.isascii():
        return text
    from unicodedata import is_normalized, normalize

    code = "" if is_normalized("NFKC", text) else possible_code(text)
    odd = {word for word in re.findall(WORD, code) if word.isidentifier() and not is_normalized("NFKC", word)}
    if not odd:
        return text
    names = _names_among(text, odd)

    def respelled(word: re.Match[str]) -> str:
        name = normalize("NFKC", word[0]) if word.start() in names else word[0]
        return name + "_" if iskeyword(name) else name  # it was none as it was written

    return re.sub(WORD, respelled, text)


def _names_among(text: str, odd: set[str]) -> set[int]:
    """Where these words stand as names. Each is replaced by its place, and the parser tells names from strings."""
    import ast

    marked = re.sub(WORD, lambda word: f"{MARK}{word.start()}" if word[0] in odd else word[0], text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(marked)
    except (SyntaxError, RecursionError, MemoryError):
        return set()
    nodes = (node for node in ast.walk(tree) if not isinstance(node, ast.Constant))
    fields = (value if isinstance(value, list) else [value] for node in nodes for _, value in ast.iter_fields(node))
    names = " ".join(one for field in fields for one in field if isinstance(one, str))
    return set(map(int, re.findall(rf"\b{MARK}(\d+)\b", names)))
