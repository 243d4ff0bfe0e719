"""Which methods JUnit takes for tests and for hooks."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from freezegate.hints import NamedTuple
from freezegate.languages.java import library, marks
from freezegate.languages.java.classes import Classes
from freezegate.languages.java.marks import AFTER, BEFORE, TEST, Mark
from freezegate.languages.java.outline import METHOD, Class, File, Member, declared_type

JUNIT_3_HOOKS = {"setUp": BEFORE, "tearDown": AFTER}


class Method(NamedTuple):
    member: Member
    marks: list[Mark]
    version: int  # of the JUnit that calls it
    role: str


class Suite:
    """A class that JUnit makes an object of."""

    def __init__(self, classes: Classes, one: Class, outer: Suite | None) -> None:
        """`outer` is the suite that a `@Nested` class runs in."""
        self.classes, self.own, self.outer = classes, one, outer
        self.chain: list[Suite] = [*outer.chain, self] if outer else [self]
        self.names: tuple[str, ...] = (*outer.names, one.name) if outer else one.names
        self.line = classes.line(one)
        self.marks = [mark for each in self.line for mark in classes.marks(each)]

    @cached_property
    def methods(self) -> list[Method]:
        """Those of its bases come first. Within a class, JUnit goes by their names and not by their places."""
        members = (member for one in reversed(self.line) for member in sorted(one.members, key=lambda m: m.name))
        found = (method for member in members if member.kind == METHOD for method in self._roles_of(member))
        return list({(one.member, one.version, one.role): one for one in found}.values())

    @cached_property
    def hooks(self) -> list[Method]:
        return [one for one in self.methods if one.role not in (TEST, marks.SKIP)]

    @cached_property
    def tests(self) -> list[Method]:
        """Only JUnit 5 has nested ones."""
        found = {one.member: one for one in self.methods if one.role == TEST}
        runs = (one for one in found.values() if not self.outer or one.version not in (3, 4))
        return sorted(runs, key=lambda one: (one.member.owner.file.path, one.member.node.start_byte))

    @cached_property
    def _is_junit_3(self) -> bool:
        has_a_runner = any(mark.name == marks.RUN_WITH for mark in self.marks)
        return library.TEST_CASE in self.classes.outside_bases(self.own) and not has_a_runner

    def _is_marked_as_a_whole(self, member: Member) -> bool:
        """TestNG's `@Test` on a class is for each of its public methods."""
        if member.annotations or not member.body or not member.is_virtual or "public" not in member.modifiers:
            return False
        is_marked = any(mark.name == "org.testng.annotations.Test" for mark in self.classes.marks(member.owner))
        return is_marked and declared_type(member.node) == "void" and self.classes.override(self.own, member) is member

    def _roles_of(self, member: Member) -> Iterator[Method]:
        """JUnit 4 calls a method that overrides a marked one. JUnit 5 does so only if it is marked itself."""
        if self._is_marked_as_a_whole(member):
            yield Method(member, [], marks.UNKNOWN, TEST)
        if not member.annotations and not self._is_junit_3:
            return
        said, running = self.classes.marks(member), self.classes.override(self.own, member)
        is_void = declared_type(member.node) == "void"
        is_public = "public" in self.own.modifiers
        if self._is_junit_3 and is_public and running is member and member.is_virtual and is_void and not member.types:
            if member.name.startswith("test") and "public" in member.modifiers:
                yield Method(member, said, 3, TEST)
            elif member.name in JUNIT_3_HOOKS:
                yield Method(member, said, 3, JUNIT_3_HOOKS[member.name])
        if running.body:
            for version, role in sorted(marks.roles(said)):
                if version == marks.UNKNOWN or (version == 4 and is_public and not self._is_junit_3):
                    yield Method(running, said, version, role)
                elif version == 5 and running is member:
                    gives_tests = any(mark.word == "TestFactory" for mark in said)
                    if role != TEST or (member.is_virtual and is_void != gives_tests):
                        yield Method(member, said, version, role)


def suites_of(classes: Classes, file: File) -> Iterator[Suite]:
    for one in file.all_classes():
        if _can_be_made(one) and (not one.outer or "static" in one.modifiers):
            yield from _with_the_nested(Suite(classes, one, None))


def _can_be_made(one: Class) -> bool:
    return one.node.type == "class_declaration" and one.modifiers.isdisjoint({"abstract", "private"})


def _with_the_nested(suite: Suite) -> Iterator[Suite]:
    yield suite
    around = [one.own for one in suite.chain]
    for inner in {name: one for base in reversed(suite.line) for name, one in base.inner.items()}.values():
        is_marked = any(mark.name == marks.NESTED for mark in suite.classes.marks(inner))
        if is_marked and _can_be_made(inner) and "static" not in inner.modifiers and inner not in around:
            yield from _with_the_nested(Suite(suite.classes, inner, suite))
