"""Code of the C family with the spacing that a formatter gives it, so that a pattern need know only that one.

The result is for searching. It is not the same program, since the insides of strings are tidied too.
"""

from __future__ import annotations

import re
from functools import lru_cache

STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|`[^`]*`|'(?:\\.|[^'\\\n])*'"""
COMMENT = r"//.*|/\*(?s:.*?)\*/"
KEYWORD = r"\b(?:as|await|const|defer|export|func|go|import|let|mut|return|static|var|void)"
NAME_IN_BRACKETS = r"\(+([\w$.:]+)\)+"
# Each pattern, with what stands for it. `~` is any white space that does not end a statement.
STEPS = (
    (r"[ \t\f\v\r](?<=\S.)(?:[ \t\f\v\r]+|(?<! ))", " "),  # one space, apart from indentation
    (r"\n\s*\n", "\n"),  # no blank lines, which a pattern would cross again from each of them
    (r"(\.|::|\(|\[)\s+", r"\1"),
    (rf"({KEYWORD})(?: ?\n\s*| ?{NAME_IN_BRACKETS}(?= ?[.(\[]))", r"\1 \2"),  # defer (f)()
    (r"(?s)~(?<=[\w$)\]].)~*(?=[.(\[)\],;!]|::|\+\+|--)", ""),
    (rf"(?<![\w$)\]>!]){NAME_IN_BRACKETS}(?![\w$])", r"\1"),  # (a.b).c
    (r"(?:\n\s*| )?(?<![=!<>:+\-*/%&|^?])(:=|(?:[-+*/%&|^?]{1,2}|<<|>>)?=)(?![=>])\s*", r" \1 "),
    (r"r#(?<!\wr#)(?=\w)", ""),  # Rust's raw name
)


@lru_cache(maxsize=64)
def tidied(code: str, *, lines_end_statements: bool = False) -> str:
    """Without comments. A line keeps its indentation."""
    code = re.sub(f"({STRING})|{COMMENT}", lambda found: found[1] or " ", code)
    for pattern, replacement in STEPS:
        code = re.sub(pattern.replace("~", " " if lines_end_statements else r"\s"), replacement, code)
    return code


def has(pattern: str, code: str) -> bool:
    """As it is written too, in case a regular expression or a lifetime in it was taken for the start of a comment."""
    return bool(re.search(pattern, code) or re.search(pattern, tidied(code)))
