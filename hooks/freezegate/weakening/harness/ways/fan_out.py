"""Commands that run a test script in the packages of a JavaScript workspace. They are compared as they are written."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from freezegate.weakening.harness.ways.programs import PACKAGE_MANAGERS

RUNNER = "the packages' scripts"
ORCHESTRATORS = ("turbo", "lerna", "nx")  # they run nothing but the packages' scripts
# With one of these words, so does a package manager.
SPREADS = r"-r|-F|-ws?|workspaces?|recursive|--(recursive|workspaces?|filter(-prod)?)(=.*)?"
TEST_SCRIPT = r"(?:\S*[=,:#])?(test(?:[-_:][^\s,]*)?)(?:,\S*)?"  # test:unit  shop#test  --targets=lint,test
NEUTRAL = r"run|--(parallel|stream|sequential|aggregate-output|verbose|silent|(workspace-)?concurrency)(=\d+)?"


def command(program: str, words: list[str]) -> str:
    """Without the words for pace and output. Empty for any other command."""
    if program not in (*ORCHESTRATORS, *PACKAGE_MANAGERS):
        return ""
    own = words[: words.index("--")] if "--" in words else words
    script = next((word for word in own if re.fullmatch(TEST_SCRIPT, word)), "")
    if not script:
        return ""
    options = own if program == "npm" else own[: own.index(script)]  # the others hand later words to the script
    if program in PACKAGE_MANAGERS and not any(re.fullmatch(SPREADS, word) for word in options):
        return ""
    return " ".join([program, *(word for word in own if not re.fullmatch(NEUTRAL, word)), *words[len(own) :]])


def scripts_of(command: str) -> list[str]:
    words = command.partition(" -- ")[0].split()
    return [found[1] for word in words if (found := re.fullmatch(TEST_SCRIPT, word))]


def words_for(command: str, package: str, folder: str) -> list[str]:
    """Those that pick out a package or leave it out, by its name or by its folder."""
    names = (package, package.rpartition("/")[2], folder)
    pieces = (piece for word in command.split()[1:] for piece in re.split("[=,:#]", word))
    return [piece for piece in pieces if any(fnmatchcase(name, piece.strip("!^./{}")) for name in names if name)]
