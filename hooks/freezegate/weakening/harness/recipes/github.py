"""GitHub's workflows and composite actions, which Gitea and Forgejo share."""

from __future__ import annotations

import ast
import itertools
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache

from freezegate.hints import Any
from freezegate.weakening.harness.files import TOP, Files, as_list, table
from freezegate.weakening.harness.recipes.model import Step, Variables
from freezegate.weakening.harness.terms import IGNORED, NONE, Terms, demand, limit, only

EXPRESSION = re.compile(r"\$\{\{(.{0,1000}?)\}\}", re.DOTALL)  # ${{ matrix.os }}
PART = re.compile(r"(?P<text>'[^']*')|(?P<name>[A-Za-z_][\w.-]*)(?P<call>\()?|&&|\|\||!(?!=)")  # 'a'  matrix.os  f(  &&
PROSE = r"(?i)(^|/)docs?/|\.(md|rst|png|svg)$|^(readme|license|change|authors)"  # docs/**  *.md  LICENSE
FUNCTIONS: dict[str, Any] = {
    "always": lambda: True,
    "success": lambda: True,
    "cancelled": lambda: False,
    "startswith": lambda text, start: str(text).startswith(start),
    "endswith": lambda text, end: str(text).endswith(end),
    "contains": lambda text, part: part in str(text),
    "format": lambda text, *values: re.sub(r"\{(\d)\}", lambda found: str(values[int(found[1])]), text),
}
USUAL_BRANCHES = ["main", "master", "develop", "dev", "trunk"]  # any one will do, if the policy names none
EVENT = "the event of a proposed change"  # a key of the context that no expression can name
SHELL_FLAGS = {"bash": "-eo pipefail", "pwsh": "-eo pipefail", "sh": "-e"}  # the flags that GitHub gives a shell
MOST_ROWS = 256  # GitHub's own limit
Context = dict[str, Any]


class Workflow:
    def __init__(self, files: Files, path: str) -> None:
        self.document = files.yaml(path)
        self.jobs = {str(name): table(job) for name, job in table(self.document, "jobs").items()}
        events = self.document.get("on", self.document.get(True))  # YAML 1.1 reads `on` as true
        self.events = events if isinstance(events, dict) else dict.fromkeys(map(str, as_list(events)))
        self.event = next((name for name in ("pull_request", "push") if name in self.events), "")
        self.guarded = files.guarded_branches() or USUAL_BRANCHES
        self.rows: dict[str, tuple[str, Context]] = {}
        for name, job in self.jobs.items():
            for row in _rows(table(job, "strategy", "matrix")):
                self.rows[f"{name} {' '.join(map(str, row.values()))}".strip()] = name, row
        is_only_called = list(self.events) == ["workflow_call"]
        self.entries = {} if is_only_called else {name: [name] for name in self.rows}

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        """One row of one job, by its name; or everything, for a caller that gives `inputs.NAME=VALUE`."""
        declared = table(self.document, "inputs") | table(self.events, "workflow_call", "inputs")
        inputs: Context = {f"inputs.{name}": table(keys).get("default", "") for name, keys in declared.items()}
        if arguments and arguments[0] in self.rows:  # with no caller, the defaults do not apply
            return list(self._job(*self.rows[arguments[0]], dict.fromkeys(inputs, ""), self._triggers()))
        inputs |= dict(word.partition("=")[::2] for word in arguments)
        steps = [step for name, row in self.rows.values() for step in self._job(name, row, inputs, NONE)]
        return steps + list(self._steps(table(self.document, "runs"), inputs, NONE))

    def _triggers(self) -> Terms:
        """When the workflow starts for a proposed change. Its other occasions are free to come and go."""
        filters = {key: [str(one) for one in as_list(given)] for key, given in table(self.events, self.event).items()}
        terms = NONE
        has_branches = bool(filters.keys() & {"branches", "branches-ignore"})
        if self.events and (not self.event or ("tags" in filters and not has_branches)):
            terms = limit("no start for a branch", "no start before a change is merged")
        elif self.event == "push" and not {"*", "**"} & {*filters.get("branches", "*")}:
            terms = limit("no start before a change is merged")
        for key, values in filters.items():
            excluded = values if key.endswith("-ignore") else [value[1:] for value in values if value.startswith("!")]
            if key.startswith("branches"):
                allowed = ["*"] if key.endswith("-ignore") else values
                missed = [name for name in self.guarded if _fits(name, excluded) or not _fits(name, allowed)]
                if self.guarded is not USUAL_BRANCHES or len(missed) == len(USUAL_BRANCHES):
                    terms |= limit(*(f"no start for {name}" for name in missed))
            elif key.startswith("paths"):
                terms |= limit(*(f"no start for {value}" for value in excluded if not re.search(PROSE, value)))
                terms |= only("the paths that start it", values if key == "paths" else [])
            elif key == "types" and not {"opened", "synchronize"} <= set(values):
                terms |= only("the events that start it", values)
        return terms

    def _job(self, name: str, row: Context, inputs: Context, terms: Terms) -> Iterator[Step]:
        job = self.jobs[name]
        context = inputs | row | {EVENT: self.event or "pull_request"}
        waited_for = [name]
        for other in waited_for:  # a job is skipped when one that it needs is
            keys = self.jobs.get(other, {})
            condition = _condition(keys, context)
            if condition is None:
                return
            terms |= condition
            waited_for += [str(need) for need in as_list(keys.get("needs")) if str(need) not in waited_for]
        machine = _filled(job.get("runs-on", ""), context).lower()
        terms |= demand(*(f"a run on {system}" for system in ("windows", "macos") if system in machine))
        yield from self._steps({"steps": [job], **job}, context, terms | _tolerance(job, context))

    def _steps(self, job: dict[str, Any], context: Context, outer: Terms) -> Iterator[Step]:
        for step in map(table, as_list(job.get("steps"))):
            written = table(self.document, "env") | table(job, "env") | table(step, "env")
            variables = {str(key): _filled(value, context) for key, value in written.items()}
            known = context | {f"env.{key}": value for key, value in variables.items()}
            condition = _condition(step, known)
            if condition is None:
                continue
            action = str(step.get("uses", ""))
            given = {key: _filled(value, known) for key, value in table(step, "with").items()}
            if action.startswith("actions/checkout") and given.get("path", ".") == ".":
                if "${{" not in given.get("repository", "${{"):
                    return  # what follows runs another project's tests
                outer |= _other_code(given)
            terms = outer | condition | _tolerance(step, known)
            text = _filled(step.get("run", ""), known)
            if action.startswith("./"):
                text = shlex.join([f"{TOP}/{action}", *(f"inputs.{key}={value}" for key, value in given.items())])
            elif action:
                text = given.get("run") or given.get("command") or ""
                terms |= limit(f"the action {action.partition('@')[0]}")
            if text:
                keys = table(self.document, "defaults", "run") | table(job, "defaults", "run") | step
                flags, shell_terms = _shell(str(keys.get("shell", "bash -e {0}")))
                folder = _filled(keys.get("working-directory", ""), known)
                yield Step(f"set {flags}\n{text}", terms | shell_terms, variables, folder)


def _other_code(checkout: dict[str, str]) -> Terms:
    """A checkout of anything but the whole of the proposed change."""
    ref, part = checkout.get("ref"), checkout.get("sparse-checkout")
    is_the_change = not ref or ("${{" in ref and not re.search("base|default_branch", ref))
    terms = NONE if is_the_change else limit(f"the code of `{ref}`")
    return terms | only("the checkout", part.split() if part else [])


def _shell(written: str) -> tuple[str, Terms]:
    """Its flags, and a limit if it is not a known one."""
    words = written.replace("{0}", "").split()
    flags = SHELL_FLAGS.get(written, shlex.join(words[1:]))
    is_known = "".join(words[:1]) in (*SHELL_FLAGS, "cmd", "powershell")
    return flags, NONE if is_known else limit(f"the shell `{' '.join(words)}`")


def _fits(branch: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(branch, pattern) for pattern in patterns)


def _rows(matrix: dict[str, Any]) -> list[Context]:
    """An axis that is computed at run time has one value, which is its expression."""
    axes = {key: as_list(values) for key, values in matrix.items() if key not in ("include", "exclude")}
    rows = [dict(zip(axes, row, strict=True)) for row in itertools.islice(itertools.product(*axes.values()), MOST_ROWS)]
    for excluded in map(table, as_list(matrix.get("exclude"))):
        rows = [row for row in rows if not excluded or any(row.get(key) != excluded[key] for key in excluded)]
    added = []
    for included in map(table, as_list(matrix.get("include"))[:MOST_ROWS]):
        fitting = [row for row in rows if axes and all(row[key] == included[key] for key in included if key in axes)]
        for row in fitting:
            row.update(included)
        if not fitting:
            added.append(included)
    if added and not axes:
        rows = []
    flat: list[Context] = []
    for row in rows + added:
        flat.append({f"matrix.{key}": value for key, value in row.items()})
        flat[-1] |= {f"matrix.{key}.{part}": item for key in row for part, item in table(row[key]).items()}
    return flat


def _condition(keys: dict[str, Any], context: Context) -> Terms | None:
    """None if the job or step does not run."""
    if "if" not in keys:
        return NONE
    text = " ".join(str(keys["if"]).replace("${{", "").replace("}}", "").split())
    with suppress(LookupError):
        return NONE if _value(text, context) else None
    with suppress(LookupError):
        if _value(text, {**context, "github.event_name": context.get(EVENT, "pull_request")}):
            return NONE
    return limit(f"the condition `{text}`")


def _tolerance(keys: dict[str, Any], context: Context) -> Terms:
    return NONE if _filled(keys.get("continue-on-error", ""), context).lower() in ("", "false") else IGNORED


def _filled(text: Any, context: Context) -> str:
    def value(found: re.Match[str]) -> str:
        try:
            return str(_value(found[1], context))
        except LookupError:
            return found[0]

    return EXPRESSION.sub(value, str(text))


@lru_cache(maxsize=1024)  # each row of a matrix has the same ones
def _parsed(expression: str) -> ast.expr:
    """As Python, with each name as a list of one string: `matrix.os && f(x)` is `['matrix.os'] and f(['x'])`."""

    def as_python(found: re.Match[str]) -> str:
        if found["name"]:
            return f"{found['name'].lower()}(" if found["call"] else f"[{found['name']!r}]"
        return found["text"] or {"&&": " and ", "||": " or ", "!": " not "}[found[0]]

    return ast.parse(" ".join(PART.sub(as_python, expression).split()), mode="eval").body


def _value(expression: str, context: Context) -> Any:
    """Raises LookupError for what is only known at run time."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.List([ast.Constant(str(name))]) if name.startswith("matrix."):
                return context.get(name, "")
            case ast.List([ast.Constant(str(name))]):
                known = {"true": True, "false": False, "github.workspace": TOP, **context}
                return known[name if "." in name else name.lower()]
            case ast.UnaryOp(ast.Not()):
                return not value(node.operand)
            case ast.BoolOp():
                for part in node.values:
                    result = value(part)
                    if bool(result) == isinstance(node.op, ast.Or):
                        break
                return result
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as relation], [right]):
                sides = [str(value(side)).lower() for side in (left, right)]
                if "${{" not in "".join(sides):
                    return (sides[0] == sides[1]) == isinstance(relation, ast.Eq)
            case ast.Call(ast.Name(name)):
                return FUNCTIONS[name](*map(value, node.args))
        raise LookupError(expression)

    try:
        return value(_parsed(expression))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise LookupError(expression) from None
