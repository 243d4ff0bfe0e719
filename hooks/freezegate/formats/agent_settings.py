"""freezegate's hooks in the project settings of Claude Code, Codex and Cursor."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator

from freezegate.errors import Invalid
from freezegate.formats import precommit_config
from freezegate.hints import Any, NamedTuple

Read = Callable[[str], bytes | None]

# An agent often lacks the project's environment, so `init` tells git where the program is. Each agent gets the same
# commands, so that Cursor, which also reads Claude Code's settings, can see that they are one hook.
PROGRAM_KEY = "freezegate.program"
PROGRAM = f'"$(git -C "$CLAUDE_PROJECT_DIR" config {PROGRAM_KEY} || echo freezegate)"'
# An agent goes on after a hook that crashes or is not found, and heeds only exit code 2. So the shell answers then.
FAILED = "freezegate failed or is not installed. Tell the user to install it and run freezegate doctor."
BEFORE_AN_EDIT = f"{PROGRAM} agent edit || {{ echo 'No edit is allowed: {FAILED}' >&2; exit 2; }}"
# It sends the agent back only if no hook has yet, since it would otherwise never stop. Only Cursor has a `loop_count`.
BEFORE_A_STOP = (
    f"""why='Your work is unchecked: {FAILED}'; said=$(cat); printf %s "$said" | {PROGRAM} agent stop"""
    """ || case $(printf %s "$said" | tr -d ' ') in"""
    """ *'"status":"aborted"'* | *'"loop_count":'[1-9]*) exit 1;;"""
    """ *'"loop_count":0'*) printf '{"followup_message": "%s"}' "$why";;"""
    """ *'"stop_hook_active":false'*) echo "$why" >&2; exit 2;;"""
    """ *) exit 1;; esac"""
)
# The commands of release 0.2.0, which let the agent go on unchecked. `init --agent` replaces them.
OUTDATED = (
    f'"$(git config {PROGRAM_KEY} || echo freezegate)" agent edit',
    f'"$(git config {PROGRAM_KEY} || echo freezegate)" agent stop || exit 1',
)
OURS = r"freezegate\S* agent (edit|stop)\b"
# The variables that decide which program a hook's command starts, and what that reads.
STEERING = r"PATH|HOME|ENV|BASH_ENV|.*SHELL.*|(GIT_|XDG_|PYTHON|FREEZEGATE_).*|CLAUDE_(CODE_SIMPLE|PROJECT_DIR)"


class Agent(NamedTuple):
    title: str
    path: str
    tools: str  # those that edit files
    before_an_edit: str = "PreToolUse"
    before_a_stop: str = "Stop"
    is_grouped: bool = True  # whether commands stand in groups that share a matcher
    overrides: tuple[str, ...] = ()  # other files that can switch the hooks off

    @property
    def files(self) -> tuple[str, ...]:
        return (self.path, *self.overrides)

    @property
    def handlers(self) -> dict[str, dict[str, Any]]:
        """What `init` has it run, for each event. Cursor can be told to refuse an edit after a time-out too."""
        if self.is_grouped:
            edit, stop = {"type": "command", "command": BEFORE_AN_EDIT}, {"type": "command", "command": BEFORE_A_STOP}
            return {self.before_an_edit: edit, self.before_a_stop: stop}
        return {
            self.before_an_edit: {"command": BEFORE_AN_EDIT, "failClosed": True},
            self.before_a_stop: {"command": BEFORE_A_STOP},
        }


AGENTS = {
    "claude": Agent(
        "Claude Code",
        ".claude/settings.json",
        "Edit|Write|MultiEdit|NotebookEdit",
        overrides=(".claude/settings.local.json",),
    ),
    "codex": Agent("Codex", ".codex/hooks.json", "apply_patch", overrides=(".codex/config.toml",)),
    "cursor": Agent("Cursor", ".cursor/hooks.json", "Write|Delete", "preToolUse", "stop", is_grouped=False),
}
BY_FILE = {path: agent for agent in AGENTS.values() for path in agent.files}


class Hook(NamedTuple):
    event: str
    matcher: object
    timeout: object
    settings: dict[str, Any]  # the command, and all else that changes what runs

    def covers(self, other: Hook) -> bool:
        """Whether it runs the same, for as many tools and for as long."""
        ours, theirs = _tools(self.matcher), _tools(other.matcher)
        is_as_wide = self.matcher in (other.matcher, None, "") or (bool(theirs) and ours >= theirs)
        is_as_patient = self.timeout == other.timeout
        if isinstance(self.timeout, int) and isinstance(other.timeout, int):
            is_as_patient = self.timeout >= other.timeout
        return (self.event, self.settings) == (other.event, other.settings) and is_as_wide and is_as_patient


def hooks(agent: Agent, read: Read) -> list[Hook]:
    """freezegate's own. Raises Invalid."""
    found = []
    for event, item, handler in our_handlers(document(read(agent.path), agent.path), agent):
        given = item | handler
        settings = {key: given[key] for key in given.keys() - {"hooks", "matcher", "timeout", "statusMessage"}}
        found.append(Hook(event, item.get("matcher"), handler.get("timeout"), settings))
    return found


def our_handlers(settings: dict[str, Any], agent: Agent) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each with its event and the item that holds it. Cursor's items are their own handlers."""
    for event, items in events(settings, agent).items():
        for item in items:
            handlers = item.get("hooks", []) if agent.is_grouped else [item]
            for handler in filter(is_ours, handlers):
                yield event, item, handler


def has_hooks(agent: Agent, read: Read) -> bool:
    try:
        return bool(hooks(agent, read))
    except Invalid:
        return False


def narrowing(agent: Agent, path: str, before: Read, after: Read) -> str | None:
    """What would no longer run, because of this one of the agent's files."""
    if not has_hooks(agent, before):
        return None
    try:
        kept = hooks(agent, after) if path == agent.path else None
        switches = _switches(path, after)
    except Invalid as error:
        return f"{agent.title} may no longer find freezegate's hooks: {error}"
    for hook in hooks(agent, before):
        upgraded = hook._replace(settings=hook.settings | agent.handlers.get(hook.event, {}))
        if kept is not None and not any(one.covers(hook) or one.covers(upgraded) for one in kept):
            return f"it removes or narrows freezegate's {hook.event} hook for {agent.title}"
    try:
        earlier = _switches(path, before)
    except Invalid:
        earlier = {}
    for name, value in switches.items():
        if earlier.get(name, "absent") != value:
            return f"its {name} can switch off freezegate's hooks for {agent.title}"
    return None


def switched_off(agent: Agent, read: Read) -> Iterator[tuple[str, str]]:
    """Each file and key that turns all hooks off. Raises Invalid."""
    for path in agent.files:
        yield from ((path, name) for name in _switches(path, read) if not name.startswith("env."))


def document(data: bytes | None, path: str) -> dict[str, Any]:
    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise Invalid(f"{path}: a key is given twice in the object that starts with {pairs[0][0]!r}; keep one")
        return dict(pairs)

    try:
        settings = json.loads((data or b"").decode("utf-8-sig").strip() or "{}", object_pairs_hook=mapping)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path}: not valid JSON in UTF-8 ({error}); correct it, and leave out comments") from None
    if not isinstance(settings, dict):
        raise Invalid(f"{path}: must be one JSON object")
    return settings


def events(settings: dict[str, Any], agent: Agent) -> dict[str, list[dict[str, Any]]]:
    """What stands under `hooks`, checked."""
    found = settings.get("hooks", {})
    if not isinstance(found, dict):
        raise Invalid(f"{agent.path}: hooks must be an object, with a list for each event")
    for event, items in found.items():
        if not _are_objects(items) or not all(_are_objects(item.get("hooks", [])) for item in items):
            raise Invalid(f"{agent.path}: hooks.{event} must be a list of objects, and so must the hooks in each")
    return found


def is_ours(handler: dict[str, Any]) -> bool:
    return bool(re.search(OURS, str(handler.get("command"))))


def _switches(path: str, read: Read) -> dict[str, object]:
    """The settings of a file, apart from the hooks themselves, that can keep them from running."""
    if path.endswith(".toml"):
        features = precommit_config.document(read(path) or b"", path).get("features")
        given = features if isinstance(features, dict) else {}
        return {f"features.{key}": given[key] for key in ("hooks", "codex_hooks") if given.get(key, True) is not True}
    settings = document(read(path), path)
    variables = settings["env"] if isinstance(settings.get("env"), dict) else {}
    found = {f"env.{name}": value for name, value in variables.items() if re.fullmatch(STEERING, name)}
    if settings.get("disableAllHooks"):
        found["disableAllHooks"] = True
    if path == AGENTS["cursor"].path and settings.get("version") != 1:
        found["version"] = settings.get("version")
    return found


def _tools(matcher: object) -> set[str]:
    """Empty unless the matcher is a plain list of names."""
    is_plain = isinstance(matcher, str) and re.fullmatch(r"\w+(\|\w+)*", matcher)
    return set(str(matcher).split("|")) if is_plain else set()


def _are_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
