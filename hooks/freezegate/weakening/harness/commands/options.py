"""The options and settings of the test runners: which are harmless, and what the others are as terms."""

from __future__ import annotations

from collections.abc import Iterator

from freezegate.weakening.harness.commands import coverage
from freezegate.weakening.harness.commands.run import RECORDED
from freezegate.weakening.harness.terms import NONE, Terms, demand, exact, floor, limit

# Output, speed and order. Each name stands for the option `--name` and for the setting, with `_` for `-`.
HARMLESS = """verbose quiet silent exitfirst failfast buffer locals showlocals no-showlocals full-trace no-header
    no-summary no-fold-skipped force-short-summary disable-warnings disable-pytest-warnings xfail-tb cache-clear ff
    failed-first nf new-first setup-show cov-append no-cov-on-fail instafail self-contained-html
    hypothesis-show-statistics hypothesis-explain doctest-continue-on-failure reuse-db create-db keepdb noinput
    no-input no-color force-color timing shuffle reverse random-order snapshot-details json-report colors
    forked boxed -v -q -x -s -l -b -f""".split()  # noqa: SIM905
HARMLESS_WITH_VALUE = """tb capture show-capture color code-highlight durations durations-min verbosity maxfail
    basetemp cache-dir import-mode junitxml junit-xml junit-prefix html report-log alluredir numprocesses dist
    maxprocesses max-worker-restart parallel cov-report cov-context timeout timeout-method
    doctest-report format benchmark-columns benchmark-group-by benchmark-sort benchmark-json benchmark-warmup
    asyncio-default-fixture-loop-scope asyncio-default-test-loop-scope -r -n""".split()  # noqa: SIM905
HARMLESS_SETTINGS = ("markers", "minversion", "required-plugins", "console-output-style", "pythonpath")
OFF = ("false", "0", "no", "off", "n", "f")
HARMLESS_FAMILIES = ("log-", "junit-", "verbosity-", "truncation-", "tmp-path-", "faulthandler-", "json-report-")
HARMLESS_PLUGINS = """pytester xdist no:xdist no:cacheprovider no:randomly no:sugar no:faulthandler no:logging
    no:pastebin no:stepwise""".split()  # noqa: SIM905
STRICT = ("strict-markers", "strict-config", "strict-xfail", "strict-parametrization-ids")
STRICTER = {*STRICT, "doctest-modules", "doctest-glob", "runxfail", "disable-socket", "fail-on-template-vars"}
NARROWING = ("deselect", "lf", "last-failed", "only-rerun", "reruns-delay")  # free to drop
RERUNS = ("reruns", "force-reruns", "retries", "retry")
WITH_VALUE = {
    *("-k", "-m", "-c", "-o", "-p", "-W", "deselect", "ignore", "ignore-glob", "config-file", "override-ini"),
    *("rootdir", "pythonwarnings", "doctest-glob", "cov", "cov-config", "cov-fail-under", "fail-under", "rcfile"),
    *("omit", "include", "source", "tag", "exclude-tag", "pattern", "start-directory", "top-level-directory"),
    *("settings", "ds", *RERUNS, *HARMLESS_WITH_VALUE),
}
SPELLINGS = {
    "xfail-strict": "strict-xfail",
    "config-file": "-c",
    "override-ini": "-o",
    "pythonwarnings": "-W",
    "cov-config": "rcfile",
    "cov-fail-under": "fail-under",
    "cov-branch": "branch",
}
WARNINGS = "the warning filter "  # starts the name of terms that matter only where some warning is an error


def split(
    words: list[str], also_with_value: tuple[str, ...] = (), *, bundles: bool = True
) -> Iterator[tuple[str, str]]:
    """(name, value) for each option, however it is joined or bundled; ("", word) for any other word."""
    pending = words[::-1]
    while pending:
        word = pending.pop()
        if not word.startswith("-") or word in ("-", "--"):
            yield "", word
            continue
        name, has_value, value = word[2:].partition("=")
        if not bundles and not word.startswith(("--", "-W")) and len(word) > 2:
            name, has_value, value = word[1:].partition("=")
        elif not word.startswith("--"):
            end = 1
            while end < len(word) - 1 and f"-{word[end]}" not in WITH_VALUE and f"-{word[end]}" not in also_with_value:
                yield f"-{word[end]}", ""
                end += 1
            name, has_value, value = f"-{word[end]}", word[end + 1 :], word[end + 1 :].removeprefix("=")
        takes_value = name in WITH_VALUE or name in also_with_value or name.startswith("log-")
        if takes_value and not has_value and pending and not pending[-1].startswith("-"):
            value = pending.pop()
        yield SPELLINGS.get(name, name), value


def setting_terms(settings: dict[str, list[str]]) -> Terms:
    """The settings that do not choose among the tests. One kind of strictness can be turned off beside `strict`."""
    terms, off = NONE, NONE
    for key, values in settings.items():
        name = SPELLINGS.get(key.replace("_", "-"), key.replace("_", "-"))
        if name not in HARMLESS_SETTINGS:
            terms = terms.union(*(terms_of(name, value, key) for value in values))
        if "".join(values).lower() in OFF:
            off |= demand(name)
    return terms - off


def terms_of(name: str, value: str, spelled: str) -> Terms:
    """An option, or a setting, that does not choose among the tests."""
    if name in (*HARMLESS, RECORDED) or name in HARMLESS_WITH_VALUE or name.startswith(HARMLESS_FAMILIES):
        return NONE
    if name == "strict" or name in STRICTER:
        names = STRICT if name == "strict" else [f"{name} {value}" if name == "doctest-glob" else name]
        return NONE if value.lower() in OFF else demand(*names)
    if name in RERUNS:
        return floor("reruns", value, sign=-1)
    if name == "cov":
        return coverage.MEASURED | coverage.setting("source", [value])
    if name in ("fail-under", "branch"):
        return coverage.setting(name.replace("-", "_"), [value or "true"])
    if name == "no-cov":
        return limit(coverage.PREFIX + "measurement off")
    if (name == "-p" and value in HARMLESS_PLUGINS) or (name, value) == ("asyncio-mode", "strict"):  # its default
        return NONE
    if (name, value) in (("asyncio-mode", "auto"), ("empty-parameter-set-mark", "fail_at_collect")):
        return demand(f"{name} {value}")
    shown = f"`{spelled or name} {value}`".replace(" `", "`")
    is_limit = name in NARROWING or value.startswith("no:")
    return limit(shown) if is_limit or "update" in name else exact(shown)


def warning_terms(filters: list[str]) -> Terms:
    """The last filter that fits a warning decides, so one with no conditions ends all before it."""
    errors: list[str] = []
    others: list[str] = []
    for written in filters:
        action, _, rest = written.strip().rstrip(":").removesuffix("::Warning").partition(":")
        if not rest:
            errors, others = [], []
        if action and "error".startswith(action):
            errors.append(f"{WARNINGS}error:{rest}".rstrip(":"))
        elif errors:
            others.append(f"{WARNINGS}{written.strip()}")
    return demand(*errors) | limit(*others)
