"""The tests of one Go file: test and fuzz functions, examples with an output, and the methods of suites."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from freezegate.languages import model
from freezegate.languages.go import library, parts, suites
from freezegate.languages.go.packages import File
from freezegate.languages.model import EMPTY, NOTHING, STATE, Node, bind, block, do, method_call, operator, outside_call
from freezegate.languages.syntax import trees
from freezegate.languages.syntax.reader import Test
from freezegate.languages.syntax.trees import Syntax, children, text


class Example(Test):
    @property
    def code(self) -> str:
        """With the comment that it is checked against."""
        return super().code + _output(self.block)


def tests_of(file: File) -> Iterator[Test]:
    package = file.packages.import_path(file.folder) or "*"
    starter = cache(partial(_starter, file))
    for key, declared in file.declared.items():
        node = file.whole(declared)
        owner, _, name = key.rpartition(" ")
        body = node.child_by_field_name("body")
        if body and (plan := _plan(file, key, node, body)):
            make = Example if name.startswith("Example") else Test
            test_id, title = f"{file.path}::{key.replace(' ', '::')}", node.child_by_field_name("name")
            reported = f"{package}::{starter(owner)}/{name}" if owner else f"{package}::{name}"
            whole = partial(_skipped_unless_built, file, plan)
            yield make(test_id, name, file.path, [node], title, body, file.heading, whole, (reported,))


def _plan(file: File, key: str, node: Syntax, body: Syntax) -> Callable[[], Node] | None:
    """How a function is run, if it is a test."""
    owner, _, name = key.rpartition(" ")
    if owner:
        return partial(_in_a_suite, file, owner, name) if suites.is_a_test(node) else None
    if name != "TestMain" and (_is_named("Test", name) or _is_named("Fuzz", name)):
        return partial(do, Node("call", None, (file.reference(name), Node("import", library.T))))
    is_an_example = _is_named("Example", name) and not children(node.child_by_field_name("parameters"))
    if is_an_example and (output := _output(body)):
        claim = operator("==", outside_call("what is printed by", file.reference(name)), Node("constant", output))
        return partial(Node, "check", None, (claim, NOTHING))
    return None


def _is_named(prefix: str, name: str) -> bool:
    """`TestHalf` and `Test_half`, but not `Testing`."""
    return name.startswith(prefix) and not name.removeprefix(prefix)[:1].islower()


def _skipped_unless_built(file: File, plan: Callable[[], Node]) -> Node:
    return block(parts.where_it_is_built(file, EMPTY, do(outside_call(model.SKIP))), plan())


def _in_a_suite(file: File, owner: str, name: str) -> Node:
    """That the suite runs is for the test that starts it to show. So a method cannot leave its suite for free."""
    helpers = suites.helpers(file, owner)
    fields = [bind(Node("attribute", label, (STATE,)), parts.reference(found)) for label, found in helpers.items()]
    names = (Node("constant", owner), Node("constant", name))
    given = {"BeforeTest": names, "AfterTest": names}
    hooks = [do(method_call(STATE, hook, *given.get(hook, ()))) for hook in library.HOOKS]
    before = Node("around", None, (block(do(outside_call("the suite", names[0])), *fields, *hooks[:3]),))
    test = do(Node("call", None, (parts.reference(suites.methods(file, owner)[name]),)))
    return block(before, test, Node("around", None, (block(*hooks[3:]),)))


def _starter(file: File, owner: str) -> str:
    """The test that starts a suite, if nothing else in the file names it."""
    others = {key: node for key, node in file.declared.items() if " " not in key and key != owner}
    naming = [key for key, node in others.items() if owner in file.written(node)]
    return naming[0] if len(naming) == 1 and naming[0].startswith("Test") else "*"


def _output(body: Syntax) -> str:
    """The last group of comments, if it makes an example a test."""
    group: list[Syntax] = []
    for comment in (one for one in trees.walk(body) if one.type == "comment"):
        group = [*group, comment] if group and _goes_on(body, group[-1], comment) else [comment]
    lines = "\n".join(re.sub(r"^// ?|^/\*|\*/$", "", text(comment)) for comment in group).split("\n")
    said = "\n".join(map(str.rstrip, lines))
    found = re.match(r"(?i)\s*(unordered )?output:", said)
    return f"{found[0].strip().lower()} {said[found.end() :].strip()}" if found else ""


def _goes_on(body: Syntax, comment: Syntax, following: Syntax) -> bool:
    """A comment that ends a line of code is a group of its own."""
    source, start = body.text or b"", body.start_byte
    before = source[: comment.start_byte - start].rpartition(b"\n")[2]
    between = source[comment.end_byte - start : following.start_byte - start]
    return not before.strip() and not between.strip() and between.count(b"\n") < 2
