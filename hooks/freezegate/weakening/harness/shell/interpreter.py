"""What a shell does itself: conditions, loops, functions and variables."""

from __future__ import annotations

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from freezegate.errors import Invalid
from freezegate.weakening.harness.files import TOP, Files, joined
from freezegate.weakening.harness.shell import exit_codes, syntax
from freezegate.weakening.harness.shell.scope import ASSIGNMENT, Scope, assign
from freezegate.weakening.harness.shell.syntax import NOTHING, Node
from freezegate.weakening.harness.terms import IGNORED, NONE, Terms, limit

MOST_COMMANDS = 100_000
MAY_BE_ZERO = r"0*|\$[^?]*"  # the status of `exit`, `exit 0` and `exit $UNKNOWN`


class Interpreter:
    """Hands each program to `launch`, in a scope with the terms on which it is reached. Raises Invalid."""

    def __init__(self, files: Files, launch: Callable[[list[str], Scope], None]) -> None:
        self.files = files
        self.lasting: dict[str, str] = {}  # variables set for the later steps of a CI job
        self._launch = launch
        self._commands = 0

    def script(self, text: str, scope: Scope) -> None:
        nodes = syntax.parse(text)
        scope.returned = scope.returned | exit_codes.returned_by(text, nodes)
        self._block(nodes, scope, NONE, is_last=True)

    def _block(self, nodes: list[Node], scope: Scope, terms: Terms, *, is_last: bool) -> None:
        carried: dict[frozenset[str], list[bool]] = {}  # a command may change the options for those after it
        padded = [NOTHING, *nodes, NOTHING]
        for index in range(len(nodes)):
            previous, node, following = padded[index : index + 3]
            if previous.after == "||" and exit_codes.leaves_with_last_status(node):  # which is a failure
                continue
            if scope.options not in carried:
                carried[scope.options] = exit_codes.carried(nodes, scope.options, is_last, scope.returned)
            counts = carried[scope.options][index]
            own = terms | _guard(previous, node)
            has_own_status = node.kind in ("command", "(") or node.after in ("|", "&", "||")
            if counts:
                own |= exit_codes.doubts(node, following, scope.returned)
            elif has_own_status and not exit_codes.leaves(node) and node.words[:1] != ["exec"]:
                own |= IGNORED
            self._node(node, scope, own, counts)
            if node.words[:1] in (["echo"], ["printf"]) and _feeds_later_steps(node, following):
                assign(self._expanded(node.words, scope), self.lasting, scope.is_conditional)

    def _node(self, node: Node, scope: Scope, terms: Terms, counts: bool) -> None:
        """`counts` says whether its failure reaches the script's exit code."""
        self._commands += 1
        if self._commands > MOST_COMMANDS:
            raise Invalid(f"a recipe runs more than {MOST_COMMANDS:,} commands; simplify it")
        if node.kind == "command":
            scope.is_conditional = bool(terms - IGNORED)
            words = node.words[:1] if exit_codes.leaves_with_last_status(node) else node.words
            self._command(self._expanded(words, scope), scope, terms)
        elif node.kind == "function":
            scope.functions[node.words[0]] = node.body
        elif node.kind == "case":
            self._case(node, scope, terms, counts)
        elif node.kind == "for" and node.test and node.test[0].words[1:2] == ["in"]:
            name, _, *items = node.test[0].words
            for item in self._expanded(items, scope):
                scope.variables[name] = item
                self._block(node.body, scope, terms, is_last=False)
        elif node.test:
            self._conditional(node, scope, terms, counts)
        else:
            self._block(node.body, scope.fork() if node.kind == "(" else scope, terms, is_last=counts)
        if node.kind in ("for", "while", "until"):
            scope.terms = _without(scope.terms, "break", "continue")

    def _expanded(self, words: list[str], scope: Scope) -> list[str]:
        return [word for written in words for word in scope.expanded(written, self.files)]

    def _conditional(self, node: Node, scope: Scope, terms: Terms, counts: bool) -> None:
        """The failure of the test counts only if the branch for it fails too."""
        test = list(map(_without_negation, node.test))
        is_negated = test != node.test
        handler = node.body if is_negated else node.otherwise
        fails = exit_codes.fails(handler, has_status=not is_negated)
        self._block(test, scope, terms | (exit_codes.doubts_about(handler) if fails else IGNORED), is_last=True)
        condition = f"the condition `{node.kind} {syntax.written(node.test)}`"
        self._block(node.body, scope, terms | limit(condition), is_last=counts)
        self._block(node.otherwise, scope, terms | limit(f"{condition} false"), is_last=counts)

    def _case(self, node: Node, scope: Scope, terms: Terms, counts: bool) -> None:
        """The arm that fits; or every arm, if the word is only known at run time."""
        subject = " ".join(self._expanded(node.words, scope))
        before = scope.fork(shares_variables=True)
        for arm in node.body:
            if not subject or "$" in subject:
                inner = before.fork(shares_variables=True)
                condition = limit(f"the condition `case {node.words[0]} in {'|'.join(arm.words)}`")
                self._block(arm.body, inner, terms | condition, is_last=counts)
                scope.terms |= inner.terms
            elif any(fnmatchcase(subject, pattern.strip("'\"")) for pattern in arm.words):
                self._block(arm.body, scope, terms, is_last=counts)
                return

    def _command(self, words: list[str], scope: Scope, terms: Terms) -> None:
        """Carry out a builtin or a function, or launch a program."""
        while words[:1] in (["export"], ["local"], ["readonly"], ["declare"]):
            words = words[1:]
        if all(map(ASSIGNMENT.match, words)):
            assign(words, scope.variables, scope.is_conditional)
            return
        program, *rest = words
        if program == "set":
            scope.set_options(rest)
        elif program in ("cd", "pushd", "popd"):
            scope.enter(TOP if program == "popd" or rest == ["-"] else "".join(rest[:1]), self.files)
        elif program == "shift":
            scope.arguments = scope.arguments[1:]
        elif program == "unset":
            scope.variables = {name: value for name, value in scope.variables.items() if name not in rest}
        elif program in ("break", "continue") or (
            program in ("exit", "return") and re.fullmatch(MAY_BE_ZERO, "".join(rest))
        ):
            reasons = " and ".join(sorted(term.name for term in terms - IGNORED))
            scope.terms |= limit(f"`{' '.join(words)}` before it" + (f", under {reasons}" if reasons else ""))
        elif program in ("alias", "trap") and re.search(r"exit 0|test|tox", " ".join(rest)):
            scope.terms |= limit(f"`{' '.join(words)}`")
        elif program in scope.functions and program not in scope.calls:
            inner = scope.fork(shares_variables=True)
            inner.arguments, inner.calls = rest, (*scope.calls, program)
            self._block(scope.functions[program], inner, terms, is_last=True)
            scope.terms |= _without(inner.terms, "return")
        elif program in ("source", ".") and rest and self.files.is_file(joined(scope.folder, rest[0])):
            if rest[0] not in scope.calls:
                scope.calls += (rest[0],)
                self.script(self.files.text(joined(scope.folder, rest[0])), scope)
        else:
            self._launch(words, scope.fork(terms | IGNORED if program == "!" else terms))
            if program == "exec" and rest and not syntax.is_redirection(rest[0]) and not terms:
                scope.terms |= limit(f"`{' '.join(words)}` before it")


def _guard(previous: Node, node: Node) -> Terms:
    """The condition that the command before puts on this one."""
    if exit_codes.decides(previous) or (previous.after == "&&" and exit_codes.leaves(node)):
        return limit(f"the condition `{previous} {previous.after}`")
    return NONE


def _feeds_later_steps(node: Node, following: Node) -> bool:
    """`echo A=1 >> "$GITHUB_ENV"`, or through a pipe."""
    return "GITHUB_ENV" in str(node) or (node.after == "|" and "GITHUB_ENV" in str(following))


def _without_negation(node: Node) -> Node:
    if node.words[:1] != ["!"]:
        return node
    plain = Node(node.kind, node.words[1:])
    plain.after = node.after
    return plain


def _without(terms: Terms, *builtins: str) -> Terms:
    """For the commands after a loop or a function, which these do not leave out."""
    return frozenset(term for term in terms if not term.name.startswith(tuple(f"`{name}" for name in builtins)))
