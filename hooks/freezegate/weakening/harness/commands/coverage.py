"""Coverage floors, and what they measure."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from freezegate.weakening.harness.files import Files, as_list, joined, table
from freezegate.weakening.harness.terms import NONE, Term, Terms, demand, exact, floor, limit, only

CONFIG_FILES = (".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml")  # in coverage's order
PREFIX = "coverage's "  # starts the name of each term, since they matter only where there is a floor
FLOOR = PREFIX + "floor"
MEASURED = demand(PREFIX + "measurement")  # by pytest-cov, which then checks the floor
OMITTED, EXCLUDED = PREFIX + "omit ", PREFIX + "exclusion of "
NEVER_RUN = r"""(?x) (?: if\ | @ )?
    (?: (?:typing|abc|t) \\?\. | \( (?:typing|abc|t) \\?\. \)\? )?               # typing.  (abc\.)?
    (?: TYPE_CHECKING | overload | abstract(?:method|property) | __name__\ ==\ ["'.]__main__["'.] ) :?"""
INSTALLED = r"^\$envsitepackagesdir/"  # where tox puts the package
HARMLESS = {
    *("show_missing", "skip_covered", "skip_empty", "sort", "format", "parallel", "data_file", "relative_files"),
    *("concurrency", "context", "dynamic_context", "disable_warnings", "debug", "core", "sigterm", "patch", "timid"),
}


def setting(key: str, values: list[str]) -> Terms:
    """One of coverage's settings, from a file or a command line."""
    if key in HARMLESS:
        return NONE
    if key in ("fail_under", "precision"):  # a coarser precision rounds 89.6 up to 90
        return floor(FLOOR if key == "fail_under" else PREFIX + key, "".join(values))
    if key == "branch":
        return demand(PREFIX + key) if "".join(values).lower() in ("true", "1", "yes", "on") else NONE
    if key in ("exclude_lines", "exclude_also"):
        return limit(*(EXCLUDED + value for value in values if value != "pragma: no cover"))
    items = [item.strip() for value in values for item in value.split(",") if item.strip()]
    if key in ("source", "source_pkgs", "source_dirs", "include"):
        names = (joined("", re.sub(INSTALLED, "", item)).removeprefix("src/") for item in items)
        return only(PREFIX + key.partition("_")[0], filter(None, names))
    return (limit if key == "omit" else exact)(*(f"{PREFIX}{key} {item}" for item in items))


def has_floor(terms: Terms) -> bool:
    return any(term.name == FLOOR and term.number for term in terms)


def idle_exclusions(terms: Terms) -> Terms:
    """Those of lines that no test could run."""
    return frozenset(
        term for term in terms if term.name.startswith(EXCLUDED) and re.fullmatch(NEVER_RUN, term.name[len(EXCLUDED) :])
    )


def omissions(terms: Terms) -> dict[str, Term]:
    """By their globs."""
    return {term.name.removeprefix(OMITTED): term for term in terms if term.name.startswith(OMITTED)}


def idle_omissions(terms: Terms, paths: Iterable[str]) -> Terms:
    """Those whose last name, as `venv` in `venv/*`, is in the path of none of the project's Python files."""
    names = {name for path in paths if path.endswith(".py") for name in path.split("/")}

    def is_idle(glob: str) -> bool:
        last = glob.rstrip("*/").rpartition("/")[2]
        return bool(last.strip(".")) and "$" not in glob and not any(fnmatchcase(name, last + "*") for name in names)

    return frozenset(term for glob, term in omissions(terms).items() if is_idle(glob))


def configured(files: Files, folder: str, named: str = "") -> Terms:
    """The terms of the named file, or of the first in this folder that has any settings. Raises Invalid."""
    names = [named] if named else CONFIG_FILES
    for name in names:
        path = joined(folder, name)
        is_dedicated = bool(named) or name.startswith(".coveragerc")
        if not files.is_file(path) or not (is_dedicated or files.may_name(path, "coverage")):
            continue
        if path.endswith(".toml"):
            document = files.toml(path)
            sections = table(document, "tool", "coverage") or (document if is_dedicated else {})
        else:
            ours = re.compile("(coverage:)?" if is_dedicated else "coverage:")
            sections = {key.removeprefix("coverage:"): keys for key, keys in files.ini(path).items() if ours.match(key)}
        if is_dedicated or any(sections.values()):
            terms = NONE
            for key, value in [*table(sections, "run").items(), *table(sections, "report").items()]:
                terms |= setting(key, [line for item in as_list(value) for line in str(item).splitlines() if line])
            return terms
    return NONE
