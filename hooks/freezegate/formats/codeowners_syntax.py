"""The CODEOWNERS dialects of GitHub, GitLab and Gitea.

A line that cannot be understood never takes an owner away, and it is listed among the table's doubts.
"""

from __future__ import annotations

import re
import warnings

from freezegate.errors import Invalid
from freezegate.formats import patterns
from freezegate.formats.codeowners import ADD, ADD_UNLESS, EXCLUDE, SET, STAND_IN, Rule, Table
from freezegate.formats.patterns import Pattern
from freezegate.text import some

WORD = re.compile(r"(?:\\.?|[^\s\\])+")
EMAIL = r"[\w.+%'-]{1,100}@[\w.-]*\w"
OWNER = rf"{EMAIL}|(?<![\w@])@@?[\w.-]*[\w-](?:/[\w.-]*[\w-])*"  # as GitLab finds them in any text
GITHUB_OWNER = re.compile(rf"{EMAIL}|@[\w-]+(?:/[\w.-]+)?")
NOT_ON_GITHUB = {r"\[[^\]]*\w-\w[^\]]*\]": "its [a-z] range", r"^\\#": r"its \#", r"\*\*\*": "its ***"}
HEADING = r"(\^?)\[(.*?)\](?:\[\s*(\d{0,6})\s*\])?(.*)"  # ^[Name][2] @default
SURE_HEADING = r"\^?\[[^\]]+\](?:\]|\[[^\]]*\])*(?:\s|$)"  # not `[Dd]ocs/`, which others may have
EVERYTHING = Pattern("", "", [])


def dialect_of(path: str, lines: list[str]) -> str:
    """By the folder if it names a host, else by syntax that only one host has."""
    by_folder = {".github": "github", ".gitlab": "gitlab", ".gitea": "gitea", ".forgejo": "gitea"}
    if dialect := by_folder.get(path.partition("/")[0]):
        return dialect
    if any(re.match(SURE_HEADING, line) or " @@" in line for line in lines if not line.startswith("#")):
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
    readers = {"github": table.github, "gitlab": table.gitlab, "gitea": table.gitea}
    read = readers[dialect_of(path, lines) if dialect == "auto" else dialect]
    for number, line in enumerate(lines, 1):
        table.place = f"{path}:{number}"
        if line and not line.startswith("#"):
            try:
                read(line)
            except ValueError as error:
                table.doubt(f"cannot be read ({error}), so it counts for every path")
                table.add(EVERYTHING, ADD, re.findall(OWNER, line) or ["(unknown)"], table.section_named("\0"))
    negated = [number for number, rule in enumerate(table.rules) if rule[1] == ADD_UNLESS]
    return patterns.index(table.patterns), table.rules, negated, table.approvals, table.doubts


class _Builder:
    def __init__(self) -> None:
        self.patterns: list[Pattern] = []
        self.rules: list[Rule] = []
        self.approvals = [1]
        self.doubts: list[str] = []
        self.place = ""
        self._sections: dict[str, int] = {}
        self._section = 0
        self._defaults: list[str] = []
        self._exclusions: dict[tuple[int, str], int] = {}  # the rule's number, by section and pattern
        self._shared: dict[Rule, Rule] = {}  # equal rules are one object, which keeps the cache small

    def github(self, line: str) -> None:
        glob, *owners = WORD.findall(re.split(r"\s#", line)[0])
        if glob.startswith("!") or glob == "/":
            self.doubt(f"{glob} matches nothing on GitHub, so the line is skipped")
            return
        faults = [what for syntax, what in NOT_ON_GITHUB.items() if re.search(syntax, glob)]
        faults += [f"the owner {owner}" for owner in owners if not GITHUB_OWNER.fullmatch(owner)]
        if faults:
            self.doubt(f"GitHub skips this line for {some(faults)}, so it counts only for paths with no other owner")
        pattern = patterns.from_glob(re.sub(r"(?<!\\)([\[\]])", r"\\\1", glob))
        self.add(pattern, STAND_IN if faults else SET, owners, 0)

    def gitlab(self, line: str) -> None:
        if line.startswith(("[", "^[")):
            self._heading(line)
            return
        glob, *words = WORD.findall(line)
        owners = re.findall(OWNER, " ".join(words))
        if glob.startswith("!"):
            action = EXCLUDE
        elif words and not owners and not words[0].startswith("#"):
            self.doubt(
                f"{words[0]} is no @name or e-mail address, so the line counts only for paths with no other owner"
            )
            action, owners = STAND_IN, self._defaults or words
        else:
            action = SET
        glob = glob.removeprefix("!")
        whole = glob[1:] if glob.startswith("/") else "**/" + glob
        if glob.endswith("/"):
            whole += "**/*"
        pattern = patterns.from_fnmatch(whole)
        # A later line with the same pattern takes an exclusion's place.
        if (earlier := self._exclusions.pop((self._section, whole), None)) is not None:
            self.rules[earlier] = (self._section, ADD, ())
        if action == EXCLUDE:
            self._exclusions[self._section, whole] = len(self.rules)
        self.add(pattern, action, owners or self._defaults, self._section)

    def _heading(self, line: str) -> None:
        """GitLab takes any line that starts with a pair of brackets for a heading, whatever follows."""
        heading = re.match(HEADING, line)
        if not heading:
            raise ValueError("a section heading needs its closing bracket")
        optional, name, approvals, rest = heading.groups()
        if not name or rest[:1].strip():
            self.doubt(f"GitLab takes this for the heading [{name}]; if it is a path, start it with / or **/")
        known = name.lower() in self._sections
        self._section = self.section_named(name.lower())
        needed = 0 if optional else max(1, int(approvals or 1))
        self.approvals[self._section] = max(needed, self.approvals[self._section]) if known else needed
        self._defaults = re.findall(OWNER, rest)

    def gitea(self, line: str) -> None:
        uncommented = re.match(r"(?:\\.?|[^#\\])*", line)
        assert uncommented
        regex, *owners = (re.sub(r"\\(.)", r"\1", word) for word in WORD.findall(uncommented[0]))
        if not owners:
            self.doubt("names no owner, so the line is skipped")
            return
        action = ADD_UNLESS if regex.startswith("!") else ADD
        pattern = _from_regex(regex.removeprefix("!").removeprefix("/"))
        self.add(pattern, action, [owner if "@" in owner else "@" + owner for owner in owners], 0)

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
