"""Whether a command's failure reaches the exit code of its script."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from freezegate.weakening.harness.shell.syntax import NOTHING, Node, written
from freezegate.weakening.harness.terms import NONE, Terms, limit

ASSIGNED = re.compile(r"\b(\w+)=\"?(\$\?|\d+)")  # status=$?  failed=1
# A condition that only asks whether a status is a failure.
HAS_FAILED = r"""(?x) (?: \[\[?\  | test\  )? \$? (?P<status> \w+ | \? ) \s
    (?: (?:-ne|!=|-gt)\ 0 [\] ]* &&       # [ $status -ne 0 ] &&
      | (?:-eq|==?)\ 0 [\] ]* \|\| )      # [ $? = 0 ] ||
"""
Returned = dict[str, Terms]  # the variables that a script exits with, each with the terms on which it does


def leaves(node: Node) -> bool:
    return node.kind == "command" and node.words[:1] in (["exit"], ["return"])


def leaves_with_last_status(node: Node) -> bool:
    return leaves(node) and _status(node) == "?"


def decides(node: Node) -> bool:
    """Whether it is a condition for the next command. Any other command before `&&` is meant to succeed."""
    is_a_test = node.words[:1] in (["["], ["[["], ["test"], ["false"])
    return node.after == "||" or (node.after == "&&" and is_a_test)


def returned_by(script: str, nodes: list[Node]) -> Returned:
    """A variable is left out if the script can still succeed once it holds a failure."""
    if "exit 0" in script.partition("=$?")[2]:
        return {}
    holding: set[str] = set()
    cleared: set[str] = set()
    for name, value in ASSIGNED.findall(script):
        if value != "0":
            holding.add(name)
        elif name in holding:
            cleared.add(name)
    returned: Returned = {}
    for node, conditions in _exits(nodes):
        name = _status(node)
        if name not in cleared:
            terms = _only_under(conditions, name)
            returned[name] = min(terms, returned.get(name, terms), key=len)
    return returned


def fails(nodes: list[Node], *, has_status: bool) -> bool:
    """Whether these commands end by leaving with an error. `has_status` says whether `$?` is one at their start."""
    last = nodes[-1] if nodes else NOTHING
    if last.kind == "{":
        return fails(last.body, has_status=has_status and len(nodes) == 1)
    if not leaves(last):
        return False
    status = _status(last)
    if status.isdecimal():
        return len(status) < 4 and int(status) % 256 > 0
    return has_status and (len(nodes) == 1 if status == "?" else nodes[0].words == [f"{status}=$?"])


def carried(nodes: list[Node], options: frozenset[str], is_last: bool, returned: Returned) -> list[bool]:
    """For each command, whether its failure counts.

    `options` are those of `set -o`, and `is_last` says whether the status of the last command counts.
    """
    answers: list[bool] = []
    counts = when_skipping = False  # for the next command, and for a failure that `&&` carries past it
    for node, following in reversed(list(pairwise([*nodes, NOTHING]))):
        is_passed_on = is_last if following is NOTHING else _passes_on(following, returned, node.after)
        if node.after == "|":
            counts = counts and "pipefail" in options
        elif node.after == "&&":
            counts = when_skipping
        elif node.after == "||":
            is_false = following.words == ["false"] or (
                following.kind == "(" and fails(following.body, has_status=True)
            )
            counts = when_skipping = is_passed_on or fails([following], has_status=True) or (is_false and counts)
        elif node.after == "&" or following.words in (["true"], ["exit", "0"]):
            counts = when_skipping = False
        else:
            counts, when_skipping = is_passed_on or "errexit" in options, is_passed_on
        answers.append(counts)
    return answers[::-1]


def doubts(node: Node, following: Node, returned: Returned) -> Terms:
    """What may keep the next command from handing on this one's failure."""
    if following.kind == "command":
        return returned.get(following.words[0].partition("=")[0], NONE)
    return doubts_about([following]) if node.after == "||" or "$?" in written(following.test) else NONE


def doubts_about(handler: list[Node]) -> Terms:
    """For commands that end in a failure: the conditions on the way there, and any earlier way out."""
    exits = list(_exits(handler))
    terms = limit(*(f"`{node}` after its failure" for node, _ in exits[:-1]))
    return terms.union(*(_only_under(conditions, "?") for _, conditions in exits))


def _passes_on(node: Node, returned: Returned, operator: str) -> bool:
    """Whether this command hands on the failure of the one before it."""
    if node.kind == "if":
        return "$?" in written(node.test) and fails(node.body, has_status=False)
    if node.kind != "command":
        return False
    name, _, value = node.words[0].partition("=")
    is_saved = name in returned and (value == "$?" or (operator == "||" and value not in ("", "0")))
    return is_saved or node.words in (["exit"], ["exit", "$?"])


def _status(node: Node) -> str:
    """What an `exit` gives: a number, the name of a variable, or `?`."""
    return "".join(node.words[1:2]).strip('"${}').partition(":-")[0] or "?"


def _exits(nodes: list[Node], around: tuple[str, ...] = ()) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each `exit` and `return` at any depth, with its conditions. An `if` is `test &&`, and its `else` `test ||`."""
    for previous, node in pairwise([NOTHING, *nodes]):
        conditions = (*around, f"{previous} {previous.after}") if decides(previous) else around
        if leaves(node):
            yield node, conditions
        elif node.kind in ("if", "arm"):
            test = written(node.test) or "|".join(node.words)
            yield from _exits(node.body, (*conditions, f"{test} &&"))
            yield from _exits(node.otherwise, (*conditions, f"{test} ||"))
        else:
            yield from _exits(node.body, conditions)


def _only_under(conditions: tuple[str, ...], status: str) -> Terms:
    """To ask whether the status is a failure is no condition."""
    terms = NONE
    for condition in conditions:
        asked = re.fullmatch(HAS_FAILED, re.sub(r'["{}]', "", condition))
        if not asked or asked["status"] != status:
            terms |= limit(f"its failure left to the condition `{condition}`")
    return terms
