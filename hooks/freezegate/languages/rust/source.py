"""Rust's token trees, and the items that they make up.

This needs no parser: an edit of the product loads none, and the grammar could not look inside a macro anyway.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from freezegate.errors import Invalid
from freezegate.hints import NamedTuple

Token = str | list["Token"]  # a list has its brackets first and last

NOT_CODE = re.compile(
    r"""(?=[/"'rbc])(?: //[^\n]* (?:\n[ \t]*//[^\n]*)* | /\*
      | \b[bc]?r(\#*)"(?s:.*?)"\1                  # r#"raw"#
      | (?:\b[bc])?"[^"\\]*(?:\\(?s:.)[^"\\]*)*"   # "text"
      | (?:\bb)?'(?:\\.[^'\n]*|[^\\'\n])' )        # 'c', and not the lifetime 'a
    """,
    re.VERBOSE,
)
TOKEN = re.compile(
    r""" "_*"                                                        # a masked literal
      | \d\w*(?:\.(?![.a-zA-Z_])\w*)?(?:(?<=[\d.][eE])[-+]\d\w*)?    # 1.5e-3_f32
      | (?:r\#|')?\w+                                                # a word or a lifetime
      | :: | [-=]> | && | \|\| | \.\.[.=]? | (?:<<|>>|[-+*/%^&|<>=!])=? | \S""",
    re.VERBOSE,
)
KEYWORDS = (
    "abstract|as|async|await|become|box|break|const|continue|do|dyn|else|enum|extern|false|final|fn|for|gen|if|impl|in"
    "|let|loop|macro|match|mod|move|mut|override|priv|pub|ref|return|static|struct|trait|true|try|type|typeof|unsafe"
    "|unsized|use|virtual|where|while|yield"
)
NEEDLESSLY_RAW = rf"\br#(?!(?:{KEYWORDS})\b)(?=\w)"  # `r#total` is `total`
MARK = re.compile(r"\s*#\s*(!?)\s*\[")
HEADING = re.compile(
    r"""\s* (?P<public> pub\b \s* (?:\([^)]*\))? )? \s*
    (?: (?: default | async | unsafe | const(?=\s+(?:fn|async|unsafe|extern)\b) | extern(?:\s*"_*")? ) \s+ )*
    (?: (?P<kind> fn | mod | use | struct | enum | union | trait | type | const | static | impl | crate
                | macro_rules(?=\s*!) ) \b [\s!]* (?: (?:mut|ref) \s+ )? (?: r\# )? (?P<name> \w* )
      | (?P<call> [\w:\s]+ ) ! )?""",
    re.VERBOSE,
)
PAIRS = {"(": r"[()]", "[": r"[\[\]]", "{": r"[{}]"}
STOP = re.compile(r"[;()\[\]{}]")
UP_TO_A_SEMICOLON = ("use", "const", "static", "type")
CALL, INNER_MARK = "!", "#!"  # the kinds of a macro's call, and of `#![...]`


class Item(NamedTuple):
    kind: str  # its keyword, if it has one
    name: str
    marks: tuple[str, ...]  # its attributes, each without `#[` and `]`
    code: str  # what follows those, without comments
    inside: str  # what its last brackets hold
    line: int  # where its code starts
    is_public: bool = False

    @property
    def text(self) -> str:
        return "".join(f"#[{mark}] " for mark in self.marks) + self.code

    @property
    def heading(self) -> str:
        """Its code before the last brackets."""
        return self.code[: self.code.rfind(self.inside) - 1] if self.inside else self.code

    @property
    def last_name(self) -> str:
        """For a macro's call, its name without the path."""
        return self.name.rpartition("::")[2]

    @property
    def is_a_mod_line(self) -> bool:
        return self.kind == "mod" and self.code.endswith(";")

    @property
    def is_an_inline_mod(self) -> bool:
        return self.kind == "mod" and not self.code.endswith(";")

    def items(self) -> list[Item]:
        return outline(self.inside, self.line + self.heading.count("\n"))

    def imports(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each name that a `use` or an `extern crate` binds, or `*`, with its path."""
        if self.kind in ("use", "crate"):
            trees = tokens(self.code)
            yield from _imports(trees[trees.index(self.kind) + 1 :], ())


class Scanned(NamedTuple):
    plain: str  # a text without its comments
    masked: str  # the same, with each literal as `"___"` of its own length
    comments: list[str]  # each run of `//` lines


@lru_cache(maxsize=256)
def scan(text: str) -> Scanned:
    plain: list[str] = []
    masked: list[str] = []
    comments = []
    at = 0
    while found := NOT_CODE.search(text, at):
        code, shown, at = _plainly(text[at : found.start()]), found[0], found.end()
        if shown == "/*":
            at = _end_of_a_comment(text, found.start())
            shown = hidden = "\n" * text.count("\n", found.start(), at) or " "
        elif shown.startswith("//"):
            comments.append(shown)
            shown = hidden = re.sub(r"//.*", " ", shown)
        else:
            hidden = f'"{"_" * (len(shown) - 2)}"'
        plain += (code, shown)
        masked += (code, hidden)
    rest = _plainly(text[at:])
    return Scanned("".join([*plain, rest]), "".join([*masked, rest]), comments)


def _plainly(code: str) -> str:
    return re.sub(NEEDLESSLY_RAW, "", code) if "r#" in code else code


def _end_of_a_comment(text: str, start: int) -> int:
    depth = 0
    for sign in re.compile(r"/\*|\*/").finditer(text, start):
        depth += 1 if sign[0] == "/*" else -1
        if not depth:
            return sign.end()
    return len(text)


@lru_cache(maxsize=256)
def outline(text: str, first_line: int = 1) -> list[Item]:
    """Raises Invalid."""
    plain, masked, _ = scan(text)
    found: list[Item] = []
    marks: list[str] = []
    at = counted = 0
    line = first_line  # that of the place `counted`
    while at < len(masked):
        if mark := MARK.match(masked, at):
            at = _after_its_partner(masked, mark.end() - 1, first_line)
            said = plain[mark.end() : at - 1].strip()
            if mark[1]:
                found.append(Item(INNER_MARK, "", (said,), "", "", line))
            else:
                marks.append(said)
            continue
        heading = HEADING.match(masked, at)
        assert heading
        kind, name = heading["kind"] or "", heading["name"] or ""
        if heading["call"]:
            kind, name = CALL, "".join(heading["call"].split())
        end, inside = _extent(masked, at, kind, first_line)
        code = plain[at:end].lstrip()
        line += plain.count("\n", counted, end - len(code))
        counted = end - len(code)
        if code.strip("; \n"):
            found.append(Item(kind, name, tuple(marks), code, plain[inside], line, bool(heading["public"])))
        at, marks = end, []
    return found


def _extent(masked: str, at: int, kind: str, first_line: int) -> tuple[int, slice]:
    """Where the item that starts here ends, and where the inside of its last brackets is."""
    inside = slice(0)
    while stop := STOP.search(masked, at):
        if stop[0] == ";":
            return stop.end(), inside
        at = _after_its_partner(masked, stop.start(), first_line)
        inside = slice(stop.end(), at - 1)
        if stop[0] == "{" and kind not in UP_TO_A_SEMICOLON:
            return at, inside
    return len(masked), inside


def _after_its_partner(masked: str, start: int, first_line: int) -> int:
    """The place after the bracket that closes this one."""
    opening, depth = masked[start], 0
    if opening in PAIRS:
        for bracket in re.compile(PAIRS[opening]).finditer(masked, start):
            depth += 1 if bracket[0] == opening else -1
            if not depth:
                return bracket.end()
    line = first_line + masked.count("\n", 0, start)
    raise Invalid(f"{line}: cannot be parsed: `{opening}` has no partner")


def tokens(text: str) -> list[Token]:
    plain, masked, _ = scan(text)
    groups: list[list[Token]] = [[]]
    for found in TOKEN.finditer(masked):
        word = plain[found.start() : found.end()]
        if word in PAIRS:
            group: list[Token] = []
            groups[-1].append(group)
            groups.append(group)
        groups[-1].append(word)
        if word in (")", "]", "}") and len(groups) > 1:
            groups.pop()
    return groups[0]


def flat(trees: Iterable[Token]) -> list[str]:
    words = []
    for tree in trees:
        if isinstance(tree, str):
            words.append(tree)
        else:
            words += flat(tree)
    return words


def spelled(trees: Iterable[Token]) -> str:
    return " ".join(flat(trees))


def tidied(trees: list[Token]) -> list[Token]:
    """Without the tokens that rustfmt or a later edition adds or drops."""
    found: list[Token] = []
    for tree, following in pairwise([*trees, ""]):
        if isinstance(tree, list):
            found.append(tidied(tree))
        elif tree == ",":
            makes_a_tuple = following == ")" and "," not in found
            ends_a_where = isinstance(following, list) and following[0] == "{" and "where" in found
            if makes_a_tuple or not (ends_a_where or following in ("", ")", "]", "}")):
                found.append(tree)
        elif tree != "dyn" and not (tree == "::" and (not found or found[-1] in ("<", ",", "(", "&"))):
            found.append(tree)
    return found


def split(trees: Iterable[Token], sign: str = ",") -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for tree in trees:
        if tree == sign:
            pieces.append([])
        else:
            pieces[-1].append(tree)
    return [piece for piece in pieces if piece]


def _imports(trees: list[Token], prefix: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    words = [tree.removeprefix("r#") for tree in trees if isinstance(tree, str) and tree not in ("::", ";")]
    if group := next((tree for tree in trees if isinstance(tree, list)), None):
        for branch in split(group[1:-1]):
            yield from _imports(branch, (*prefix, *words))
    elif words:
        path = (*prefix, *(words[:-2] if "as" in words else words))
        if len(path) > 1 and path[-1] in ("self", "*"):
            path = path[:-1]
        yield (path[-1] if words[-1] == "self" else words[-1]), path
