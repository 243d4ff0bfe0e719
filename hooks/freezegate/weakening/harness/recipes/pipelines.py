"""Other CI: GitLab, CircleCI, Azure, Travis, Buildkite, Bitbucket and the like in YAML, and Jenkins."""

from __future__ import annotations

import re
from collections.abc import Iterator

from freezegate.hints import Any
from freezegate.weakening.harness.files import Files, as_list, table
from freezegate.weakening.harness.recipes.model import Step, Variables
from freezegate.weakening.harness.terms import NONE, Terms, limit

SCRIPT_KEYS = ("before_script", "script", "test_script", "run", "command", "commands", "bash", "pwsh", "entry")
CONDITION_KEYS = (
    *("allow_failure", "allow_failures", "continueOnError", "continue-on-error", "soft_fail", "failure", "retry"),
    *("if", "when", "unless", "condition", "rules", "only", "except", "filters", "enabled", "skip"),
)
TRUE_BY_DEFAULT = ("if", "condition", "enabled")  # the others are false
USUAL = ("always", "on_success", "succeeded()", "always()")
# sh 'pytest'
JENKINS_STEP = re.compile(r"""\b(?:sh|bat)[ (]+(?:script: *)?('{3}|"{3}|'|")(.{0,10000}?)\1""", re.DOTALL)
JENKINS_CONDITION = re.compile(r"\b(?:catchError|warnError|returnStatus|when|try|if|retry|expression)\b.*")  # when {


class Pipeline:
    def __init__(self, files: Files, path: str) -> None:
        self.document = files.yaml(path, files.text(path).replace("!reference ", ""))
        # GitLab runs no job whose name starts with a dot. CircleCI runs only those that a workflow lists.
        jobs = {str(name): job for name, job in self.document.items() if not str(name).startswith(".")}
        if table(jobs, "workflows"):
            listed = str(jobs["workflows"])
            jobs["jobs"] = {name: job for name, job in table(jobs, "jobs").items() if repr(name) in listed}
        self.jobs = {name: job for name, job in jobs.items() if name not in ("default", "variables")}
        self.entries = {name: [name] for name in self.jobs}

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        name = arguments[0]
        shared = _conditions(self.document) | _conditions(table(self.document, "workflow"))
        shared |= limit(*(f"`{key}: none`" for key in ("trigger", "pr") if self.document.get(key) == "none"))
        job = {name: self.jobs[name]} if name == "script" else self.jobs[name]  # Travis has it at the top
        if "script" in (keys := self._extended(table(job))):
            job = {"before_script": self.document.get("before_script")} | table(self.document, "default") | keys
        return list(self._walk(job, name in SCRIPT_KEYS, shared, _variables(self.document)))

    def _extended(self, job: dict[str, Any]) -> dict[str, Any]:
        """With the keys of the jobs that it extends."""
        keys: dict[str, Any] = {}
        for parent in as_list(job.get("extends")):
            keys |= self._extended(table(self.document, str(parent)))
        return keys | job

    def _walk(self, value: Any, is_script: bool, terms: Terms, variables: Variables) -> Iterator[Step]:
        items = as_list(value)
        lines = [line for item in items for line in as_list(item) if isinstance(line, str)]
        if is_script and lines:
            yield Step("\n".join(lines), terms, variables, options=("errexit",))
        for keys in map(table, items):
            own_terms, own_variables = terms | _conditions(keys), {**variables, **_variables(keys)}
            if "script" in keys and "before_script" in keys:  # one shell runs both
                keys = {**keys, "before_script": [], "script": as_list(keys["before_script"]) + as_list(keys["script"])}
            for key, item in keys.items():
                yield from self._walk(item, key in SCRIPT_KEYS, own_terms, own_variables)


def _conditions(keys: dict[str, Any]) -> Terms:
    terms = NONE
    for key in CONDITION_KEYS:
        default = key in TRUE_BY_DEFAULT
        if key in keys and keys[key] is not default and keys[key] not in USUAL:
            terms |= limit(f"`{key}: {table(keys[key]).get('condition', keys[key])}`")
    return terms


def _variables(keys: dict[str, Any]) -> dict[str, str]:
    found: dict[str, str] = {}
    for entry in (one for key in ("variables", "env", "environment") for one in as_list(keys.get(key))):
        if isinstance(entry, str):
            entry = dict([entry.partition("=")[::2]])
        elif table(entry).keys() == {"name", "value"}:
            entry = {str(entry["name"]): entry["value"]}
        found |= {str(name): str(value) for name, value in table(entry).items()}
    return found


class Jenkins:
    """Groovy is not parsed: each condition in the file counts for every step."""

    def __init__(self, files: Files, path: str) -> None:
        self.text = "\n".join(line for line in files.text(path).split("\n") if not line.lstrip().startswith("//"))
        self.entries: dict[str, list[str]] = {"": []}

    def steps(self, arguments: list[str], variables: Variables) -> list[Step]:
        terms = limit(*(f"`{line.strip()}`" for line in JENKINS_CONDITION.findall(self.text)))
        return [Step(found[2], terms, options=("errexit",)) for found in JENKINS_STEP.finditer(self.text)]
