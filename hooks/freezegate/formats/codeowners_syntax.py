"""The CODEOWNERS dialects of GitHub, GitLab and Gitea.

A line that cannot be understood never takes an owner away, and it is listed among the table's doubts.
"""

from __future__ import annotations

import re
import warnings

from freezegate.errors import Invalid
from freezegate.formats import patterns
from freezegate.formats.codeowners import ADD, ADD_UNLESS, EXCLUDE, SET, Rule, Table
from freezegate.formats.patterns import Pattern

WORD = re.compile(r"(?:\\.?|[^\s\\])+")
OWNER = re.compile(r"@@?[\w.-]+(?:/[\w.-]+)*|[^@\s]+@[^@\s]+")
SECTION = re.compile(r"(\^?)\[([^\]]+)\](?:\[ *(\d{0,6}) *\])?(?=\s|$)(.*)")
EVERYTHING = Pattern("", "", [])


def dialect_of(path: str, lines: list[str]) -> str:
    """By the folder if it names a host, else by syntax that only one host has."""
    by_folder = {".github": "github", ".gitlab": "gitlab", ".gitea": "gitea", ".forgejo": "gitea"}
    if dialect := by_folder.get(path.partition("/")[0]):
        return dialect
    if any(SECTION.match(line) or " @@" in line for line in lines if not line.startswith("#")):
        return "gitlab"
    globs = [line.split()[0] for line in lines if line and not line.startswith("#")]
    if any(re.search(r"\\\\\.|\.\*\\|\.\+|\[\^/\]|\|[^()|]*\)|[^*/]/\.\*$", glob) for glob in globs):
        return "gitea"
    return "gitlab" if any(re.fullmatch(r"!\S+", line) for line in lines) else "github"


def parse(data: bytes, path: str, dialect: str = "auto") -> Table:
    if b"\0" in data:
        raise Invalid(f"{path}: is not UTF-8 text; save it as UTF-8")
    lines = [line.strip() for line in re.split(r"\r\n?|\n", data.decode("utf-8-sig", "surrogateescape"))]
    table = _Builder()
    read = getattr(table, dialect_of(path, lines) if dialect == "auto" else dialect)
    for number, line in enumerate(lines, 1):
        table.place = f"{path}:{number}"
        if line and not line.startswith("#"):
            try:
                read(line)
            except ValueError as error:
                table.doubt(f"cannot be read ({error}), so it counts for every path")
                table.add(EVERYTHING, ADD, OWNER.findall(line) or ["(unknown)"], table.section_named("\0"))
    negated = [number for number, rule in enumerate(table.rules) if rule[1] == ADD_UNLESS]
    return patterns.index(table.patterns), table.rules, negated, table.approvals, table.doubts


class _Builder:
    def __init__(self) -> None:
        self.patterns: list[Pattern] = []
        self.rules: list[Rule] = []
        self.approvals = [1]
        self.doubts: list[str] = []
        self.place = ""
        self._sections = {"": 0}
        self._section = 0
        self._defaults: list[str] = []
        self._shared: dict[Rule, Rule] = {}  # equal rules are one object, which keeps the cache small

    def github(self, line: str) -> None:
        glob, *owners = WORD.findall(re.split(r"\s#", line)[0])
        if glob.startswith("!"):
            self.doubt("GitHub has no `!` patterns, so the line is skipped")
            return
        if re.search(r"\[[^\]]*\w-\w[^\]]*\]", glob):
            self.doubt("GitHub has no [a-z] ranges, so the brackets match only themselves")
        self._check_owners(owners)
        self.add(patterns.from_glob(re.sub(r"(?<!\\)([\[\]])", r"\\\1", glob)), SET, owners, 0)

    def gitlab(self, line: str) -> None:
        if header := SECTION.match(line):
            optional, name, approvals, defaults = header.groups()
            known = name.lower() in self._sections
            self._section = self.section_named(name.lower())
            needed = 0 if optional else max(1, int(approvals or 1))
            self.approvals[self._section] = max(needed, self.approvals[self._section]) if known else needed
            self._defaults = [word for word in defaults.split() if OWNER.fullmatch(word)]
            return
        if re.match(r"\^?\[[^\]]*$", line):
            raise ValueError("a section heading needs its closing bracket")
        glob, *words = WORD.findall(line)
        owners = [word for word in words if OWNER.fullmatch(word)]
        if words and not owners and not words[0].startswith("#"):
            self._check_owners(words)
            owners = words
        action = EXCLUDE if glob.startswith("!") else SET
        glob = glob.removeprefix("!")
        pattern = patterns.from_glob(glob if glob.startswith("/") else "**/" + glob)
        self.add(pattern, action, owners or self._defaults, self._section)

    def gitea(self, line: str) -> None:
        words = WORD.findall(re.split(r"(?<!\\)#", line)[0])
        regex, *owners = (re.sub(r"\\(.)", r"\1", word) for word in words)
        if not owners:
            self.doubt("names no owner, so the line is skipped")
            return
        self._check_owners(owners)
        action = ADD_UNLESS if regex.startswith("!") else ADD
        self.add(_from_regex(regex.removeprefix("!")), action, owners, 0)

    def add(self, pattern: Pattern, action: int, owners: list[str], section: int) -> None:
        rule = (section, action, tuple(owners))
        self.patterns.append(pattern)
        self.rules.append(self._shared.setdefault(rule, rule))

    def section_named(self, name: str) -> int:
        if name not in self._sections:
            self._sections[name] = len(self.approvals)
            self.approvals.append(1)
        return self._sections[name]

    def doubt(self, text: str) -> None:
        self.doubts.append(f"{self.place}: {text}")

    def _check_owners(self, owners: list[str]) -> None:
        for owner in owners:
            if not OWNER.fullmatch(owner):
                self.doubt(f"{owner} is not an @name or an e-mail address; the path is protected all the same")


def _from_regex(regex: str) -> Pattern:
    """Gitea puts the expression between ^ and $ with no group around it."""
    flags, body = ("(?i)", regex[4:]) if regex.startswith("(?i)") else ("", regex)
    anchored = f"{flags}^{body}$"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # Python only warns of [[:alpha:]], and then reads it differently
            re.compile(anchored)
    except (re.error, Warning, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None
    folders = re.match(r"(?:[\w-]+/(?![*?{]))*", "" if "|" in regex else regex)
    assert folders
    return Pattern(anchored, folders[0], folders[0].split("/")[:-1])
