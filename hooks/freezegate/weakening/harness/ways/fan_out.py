"""Commands that run a test script in the packages of a JavaScript workspace. They are compared as they are written."""

from __future__ import annotations

import re

from freezegate.weakening.harness.ways.programs import PACKAGE_MANAGERS

RUNNER = "the packages' scripts"
ORCHESTRATORS = ("turbo", "lerna", "nx")  # they run nothing but the packages' scripts
# With one of these words, so does a package manager.
SPREADS = r"-r|-F|-ws?|workspaces?|recursive|--(recursive|workspaces?|filter(-prod)?)(=.*)?"
TEST_SCRIPT = r"(\S*[=,:#])?test([-_:,]\S*)?"  # test:unit  shop#test  --targets=lint,test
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
