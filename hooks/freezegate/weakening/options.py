"""The options of a test command that make it run less, or count less."""

from __future__ import annotations

WITH_VALUE = {
    *("-k", "-m", "--deselect", "--ignore", "--ignore-glob", "--lane", "--reruns", "--force-reruns", "--retries"),
    *("--hypothesis-profile", "-c", "--config-file", "--testPathIgnorePatterns", "-skip", "-run"),
}
ALONE = {
    *("--collect-only", "--co", "--lf", "--last-failed", "--sw-skip", "--stepwise-skip", "--noconftest"),
    *("--setup-only", "--setup-plan", "--fixtures", "--markers", "--help", "--version"),
    *("--suppress-tests-failed-exit-code", "--suppress-no-test-exit-code", "--passWithNoTests", "-DskipTests"),
}
OVERRIDES = ("python_", "testpaths", "norecursedirs", "addopts")
NEEDED_PLUGINS = ("no:freezegate", "no:python", "no:unittest", "no:runner", "no:hypothesispytest")


def filters(words: list[str]) -> set[str]:
    """Each as `flag value`, however it was spelled."""
    found = set()
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag, joined, value = word.partition("=")
        if word[:2] in ("-k", "-m", "-p", "-o") and len(word) > 2:
            flag, joined, value = word[:2], "=", word[2:]
        value = " ".join((value if joined else following).split())
        if flag in ALONE:
            found.add(flag)
        elif flag in WITH_VALUE and value not in ("", "0"):
            found |= {f"{flag} {part}" for part in (value.split(" and ") if " or " not in value else [value])}
        elif (flag == "-p" and value in NEEDED_PLUGINS) or (
            flag in ("-o", "--override-ini") and value.startswith(OVERRIDES)
        ):
            found.add(f"{flag} {value}")
    return found


def chosen_paths(words: list[str]) -> set[str]:
    """The files, folders and tests that a command names for pytest to run."""
    found = set()
    for previous, word in zip(["", *words], words, strict=False):
        takes_value = previous.startswith("-") and "=" not in previous and previous.lstrip("-").strip("vqxslra") != ""
        if not word.startswith("-") and not takes_value and "test" in word and not set(word) & set("{}$=*"):
            found.add(word.removeprefix("./").rstrip("/"))
    return found


def narrows(before: set[str], after: set[str]) -> bool:
    """Whether the paths that are chosen now lie strictly inside those chosen before. None chosen means all."""
    kept = [old for old in before if any(f"{old}/".startswith((f"{new}/", f"{new}::")) for new in after)]
    inside = [
        new
        for new in after
        if not before or any(new == old or new.startswith((f"{old}/", f"{old}::")) for old in before)
    ]
    deeper = bool(before) or any("/" in new or new.endswith(".py") for new in after)
    return bool(after) and deeper and len(inside) == len(after) and (not before or len(kept) < len(before))
