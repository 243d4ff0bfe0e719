"""The settings and flags of Maven, Gradle and the JUnit Platform."""

from __future__ import annotations

import re

from freezegate.change.snapshot import Snapshot
from freezegate.languages.java.paths import GRADLE_FILES
from freezegate.languages.python.folders import above, folder_of
from freezegate.weakening.harness.files import Files
from freezegate.weakening.harness.runners import Command, gradle, maven
from freezegate.weakening.harness.shell import flags_of
from freezegate.weakening.harness.terms import NONE, Terms, demand, exact, limit

# The goals and tasks that run tests, and how far each goes.
TEST_GOALS = {
    **dict.fromkeys(("test", "package"), ("test",)),
    **dict.fromkeys(("verify", "install", "check", "build"), ("test", "verify")),
}
HARMLESS = re.compile(
    r"-[BVeUXqoCi]|-ntp|-f(ae|f)|-T[\d.]+C?|clean"
    r"|--(batch-mode|show-version|errors|update-snapshots|debug|quiet|offline|no-transfer-progress|fail-(at-end|fast)"
    r"|info|(full-)?stacktrace|continue|scan|parallel|rerun-tasks|refresh-dependencies"
    r"|(no-)?(daemon|build-cache|configuration-cache)|(console|color|threads|warning-mode|max-workers)=.*)"
    r"|-D(style\.color|trimStackTrace|maven\.repo\.local|(maven\.javadoc|gpg)\.skip|doclint|org\.slf4j\.[\w.]+)(=.*)?"
)
SHORT_WITH_A_VALUE = ("-D", "-P", "-T", "-x", "-pl", "-f", "-s", "-p")
LONG_WITH_A_VALUE = ("--tests", "--console", "--color", "--threads", "--warning-mode", "--max-workers")
NARROWING = re.compile(r"-D(skip\w*Tests|skipITs|maven\.test\.(skip|failure\.ignore))(=true)?|-Dtest=.*|-fn|-x.*")
# The words by which a command chooses among the tests of a build.
BY_NAME = r"(?:-D ?(?:it\.)?test=|--tests[= ])(\S+)"
BY_MODULE = {
    "mvn": r"(-pl|--projects|-rf|--resume-from|-f|--file|-N|--non-recursive)(=.*)?",
    "gradle": r"(-p|--project-dir)(=.*)?|[\w:.-]*:(test|\w+Test|check|build)",
}
HARMLESS_PROPERTIES = re.compile(
    r"junit\.jupiter\.(execution\.parallel|displayname)\..*|org\.gradle\.(parallel|caching|daemon|configuration-cache)"
    r"|group|.*[vV]ersion|VERSION_NAME|POM_\w+"
)


def settings(side: Snapshot, path: str) -> Terms:
    name = path.rpartition("/")[2]
    if name == maven.POM:
        return maven.settings(side, path)
    written = Files(side).text(path)
    if ".gradle" in name:
        return gradle.settings(written)
    lines = [line.strip() for line in written.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    if name == "maven.config":
        return command("mvn", " ".join(lines).split())
    pairs = (re.split(r"\s*[=:]\s*", line, maxsplit=1) for line in lines)
    return exact(*(f"`{'='.join(pair)}`" for pair in pairs if not HARMLESS_PROPERTIES.fullmatch(pair[0])))


def picks(side: Snapshot, test_file: str) -> bool:
    """With neither tool, nothing says that a file is left out."""
    for folder in above(folder_of(test_file)):
        names = side.layout.folders.names(folder)
        if maven.POM in names:
            return maven.picks(side, folder, test_file)
        if not names.isdisjoint(GRADLE_FILES):
            return _gradle_picks(side, folder, test_file)
    return True


def _gradle_picks(side: Snapshot, nearest: str, test_file: str) -> bool:
    folders = [one for one in above(nearest) if not side.layout.folders.names(one).isdisjoint(GRADLE_FILES)]
    scripts = " ".join(Files(side).text(folder + name) for folder in folders for name in GRADLE_FILES)
    return gradle.picks(scripts, test_file.removeprefix(folders[-1]))


def takes(side: Snapshot, run: Command, test_file: str) -> Terms | None:
    if not test_file.startswith(run.folder):
        return None
    module, _, in_the_sources = f"/{test_file}".rpartition("/src/")
    source_set = in_the_sources.partition("/")[0]
    found = NONE if source_set == "test" else limit(f"tasks that may leave out {source_set}")
    if any(re.fullmatch(BY_MODULE[run.runner], word) for word in run.words):
        found |= limit(f"a choice of modules that may leave out {module[1:] or '.'}")
    return found


def filters(run: Command) -> list[str]:
    return re.findall(BY_NAME, " ".join(run.words))


def command(runner: str, words: list[str]) -> Terms:
    """A later phase of a build includes the earlier ones."""
    found = NONE
    for flag, value in flags_of(words, lambda flag, _: flag in (*SHORT_WITH_A_VALUE, *LONG_WITH_A_VALUE)):
        is_joined = not flag or not value or flag in SHORT_WITH_A_VALUE
        word = flag + value if is_joined else f"{flag}={value}"
        if word in TEST_GOALS:
            found |= demand(*(f"`{goal}`" for goal in TEST_GOALS[word]))
        elif NARROWING.fullmatch(word):
            found |= limit(f"`{word}`")
        elif not HARMLESS.fullmatch(word):
            found |= exact(f"`{word}`")
    return found
