"""Expanding a `macro_rules!` of the test side."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise

from freezegate import limits
from freezegate.errors import Invalid
from freezegate.languages.rust.source import Token, flat, spelled, split, tokens
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.trees import Syntax

GRAMMAR = "tree_sitter_rust.language"
ONE_TOKEN = {"ident": r"(r#)?(?!_$)[^\W\d]\w*", "lifetime": r"'\w+", "literal": r"(?s)\d.*|.*[\"'#]|true|false"}
# For the longer fragments: code in which one is whole, and the tokens that may follow it.
AFTER_A_TYPE = (",", ";", "=>", "=", "|", ":", ">", ">>", "as", "where", "{", "[")
FRAGMENTS = {
    **dict.fromkeys(("expr", "expr_2021"), ("const A: A = {};", (",", ";", "=>"))),
    **dict.fromkeys(("ty", "path"), ("type A = {};", AFTER_A_TYPE)),
    **dict.fromkeys(("pat", "pat_param"), ("fn a() {{ if let {} = a {{}} }}", (",", "=>", "=", "if", "in"))),
    "stmt": ("fn a() {{ {}; }}", (",", ";", "=>")),
    "meta": ("#[{}] fn a() {{}}", (",", ";", "=>")),
}
MOST_WRITTEN = limits.MB  # characters in all the calls that one module or one function leads to
TOO_MUCH = "its macros expand to more than freezegate reads"
REPEATS = ("*", "+", "?")


# What a `$name` has taken. In a repetition, it leads to each round.
Bound = dict[str, tuple[Token, ...] | list["Bound"]]
# A token, "", ""; or the name after a `$`, "$", ""; or what a `$(...)` holds, its repeat and its separator.
Piece = tuple[Token, str, Token]


class NoMatch(Exception):
    pass


@lru_cache(maxsize=256)  # a failure too, which takes the grammar longest
def parsed(code: str) -> Syntax | None:
    """The grammar lacks the `try!` of the first edition, and takes it as later ones write it."""
    try:
        return trees.parse(code.encode(errors="replace"), "", GRAMMAR)
    except Invalid:
        later = re.sub(r"(?<![\w#])try!", "r#try!", code) if "try!" in code else code
        return parsed(later) if later != code else None


def arguments(code: str) -> list[Syntax] | None:
    """A macro's tokens as expressions; None if they are no such list."""
    root = parsed(f"const A: A = a({code}\n);")
    called = trees.children(root)[0].child_by_field_name("value") if root else None
    return trees.children(called.child_by_field_name("arguments")) if called else None


@lru_cache(maxsize=8192)  # the base and the head have most calls in common
def expanded(rules: str, given: str, taken: frozenset[str] = frozenset()) -> str | None:
    """None if no rule fits. The macro's own variables get other names than those that are `taken` where it is used."""
    arguments = tokens(given)
    for pattern, template in rules_of(rules):
        bound: Bound = {}
        with suppress(NoMatch):
            if _match(pattern, arguments, 0, bound) == len(arguments):
                clashing = {name for name in _variables(template) if name in taken or name in flat(arguments)}
                return spelled(_written(template, bound, clashing))
    return None


@lru_cache(maxsize=64)
def rules_of(rules: str) -> list[tuple[list[Token], list[Token]]]:
    """Each one's pattern and template."""
    return [(list(rule[0][1:-1]), list(rule[-1][1:-1])) for rule in split(tokens(rules), ";")]


def _variables(template: list[Token]) -> set[str]:
    declared = {word for before, word in pairwise(flat(template)) if before in ("let", "mut", "for")}
    return {word for word in declared if word.islower()} - {"mut", "self"}


def _pieces(pattern: list[Token]) -> Iterator[Piece]:
    pending = pattern[::-1]
    while pending:
        tree = pending.pop()
        if tree != "$" or not pending:
            yield tree, "", ""
        elif isinstance(inner := pending.pop(), str):
            yield inner, "$", ""
        elif not pending:
            raise NoMatch
        else:
            has_a_separator = len(pending) > 1 and (pending[-1] not in REPEATS or pending[-2] in REPEATS)
            separator = pending.pop() if has_a_separator else ""
            yield inner[1:-1], str(pending.pop()), separator


def _match(pattern: list[Token], given: list[Token], at: int, bound: Bound) -> int:
    """The place after what the pattern takes. Raises NoMatch."""
    pieces = _pieces(pattern)
    for tree, how, separator in pieces:
        found = given[at] if at < len(given) else None
        if how == "$":
            kind = "".join(str(piece[0]) for piece in islice(pieces, 2)).removeprefix(":")
            start, at = at, _end_of(kind, given, at)
            needs_brackets = kind.startswith("expr") and at > start + 1
            bound[str(tree)] = (["(", *given[start:at], ")"],) if needs_brackets else tuple(given[start:at])
        elif how:
            at = _repeat(list(tree), how, separator, given, at, bound)
        elif isinstance(tree, list) and isinstance(found, list) and tree[0] == found[0]:
            if _match(tree[1:-1], found[1:-1], 0, bound) != len(found) - 2:
                raise NoMatch
            at += 1
        elif tree == found:
            at += 1
        else:
            raise NoMatch
    return at


def _repeat(pattern: list[Token], how: str, separator: Token, given: list[Token], at: int, bound: Bound) -> int:
    rounds: list[Bound] = []
    while at < len(given):
        is_separated = bool(rounds and separator)
        if (rounds and how == "?") or (is_separated and given[at] != separator):
            break
        one: Bound = {}
        try:
            end = _match(pattern, given, at + 1 if is_separated else at, one)
        except NoMatch:
            break
        if end == at:
            break
        rounds.append(one)
        at = end
    if how == "+" and not rounds:
        raise NoMatch
    bound.update(dict.fromkeys(_names(pattern), rounds))
    return at


def _end_of(kind: str, given: list[Token], at: int) -> int:
    """The place after the fragment that starts here. Raises NoMatch."""
    first = given[at] if at < len(given) else ""
    if kind == "vis":
        if first != "pub":
            return at
        return at + 2 if spelled(given[at + 1 : at + 2]).startswith("(") else at + 1
    if kind == "literal" and first == "-":
        return _end_of(kind, given, at + 1)
    is_one = isinstance(first, str) and kind in ONE_TOKEN and re.fullmatch(ONE_TOKEN[kind], first)
    if first and (is_one or kind == "tt" or (kind == "block" and first[0] == "{")):
        return at + 1
    around, followers = FRAGMENTS.get(kind, ("", ()))
    for end in range(at + 1, len(given) + 1):
        if kind == "item" and (given[end - 1] == ";" or given[end - 1][0] == "{"):
            return end
        following = given[end] if end < len(given) else ","
        is_followed = (following if isinstance(following, str) else following[0]) in followers
        if is_followed and parsed(around.format(spelled(map(_emptied, given[at:end])))):
            return end
    raise NoMatch


def _emptied(tree: Token) -> Token:
    """What stands in braces has no bearing on where a fragment ends."""
    return "{}" if isinstance(tree, list) and tree[0] == "{" else tree


def _names(pattern: list[Token]) -> set[str]:
    return {word for before, word in pairwise(flat(pattern)) if before == "$"} - {"("}


def _written(template: list[Token], bound: Bound, clashing: set[str]) -> list[Token]:
    found: list[Token] = []
    for tree, how, separator in _pieces(template):
        if how == "$":
            fragment = bound.get(str(tree))
            if isinstance(fragment, tuple):
                found += fragment
            else:
                found += ["crate"] if tree == "crate" else ["$", tree]
        elif how:
            repeated = {name: one for name in _names(list(tree)) if isinstance(one := bound.get(name), list)}
            for number, row in enumerate(zip(*repeated.values(), strict=False)):
                if number and separator:
                    found.append(separator)
                inner = bound | {name: one[name] for name, one in zip(repeated, row, strict=True)}
                found += _written(list(tree), inner, clashing)
        elif isinstance(tree, list):
            found.append(_written(tree, bound, clashing))
        else:
            found.append(f"{tree}_of_the_macro" if tree in clashing and found[-1:] != ["."] else tree)
        if len(found) > MOST_WRITTEN:
            raise Invalid(TOO_MUCH)
    return found
