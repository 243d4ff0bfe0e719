"""Which files hold tests, which serve them, and the command that runs them."""

from __future__ import annotations

import re

from freezegate.languages.javascript import projects
from freezegate.languages.javascript.projects import project_at, project_of, stem_of, text_of
from freezegate.languages.layout import Layout
from freezegate.languages.syntax.tidy import tidied

NEVER_RUN = {"node_modules", "dist", "fixtures", "__fixtures__", "__mocks__", "testdata"}
# These hold tests if their text says so: test/cart.js  cart-test.js  test-cart.js  cartSpec.js  cart.e2e.ts
LIKELY_PLACE = r"(^|/)(tests?|__tests__|specs?|e2e)[/._-]|([._-](tests?|spec|cy|e2e)|Spec|Test)\.\w+$"
DEFINES_A_TEST = r"(?m)^([ \t]*)(?:await |void |Deno\.)?[xf]?(?:describe|it|test|suite|context)(?:\.\w+)* ?[(`]"
EXPORTS = r"(?m)^(?:export |module\.exports|exports\.)"
# test-utils.ts  setupTests.js  jest.setup.js  spec/support/server.js
HELPER_NAME = (
    r"(?i)(^|/)(test[._-]?(utils?|helpers?|setup)|setup[._-]?(tests?|jest|vitest)|(jest|vitest)[._-]setup)[./]"
)
HELPER_FOLDER = r"(^|/)specs?/(helpers?|support)/"
REPORTERS = {
    projects.VITEST: "npx vitest run --reporter=default --reporter=junit --outputFile.junit={report}",
    projects.JEST: "JEST_JUNIT_OUTPUT_FILE={report} npx jest --ci --reporters=default --reporters=jest-junit",
    projects.MOCHA: "npx mocha --reporter xunit --reporter-option output={report}",
    projects.NODE: "node --test --test-reporter=junit --test-reporter-destination={report}",
    projects.PLAYWRIGHT: "PLAYWRIGHT_JUNIT_OUTPUT_FILE={report} npx playwright test --reporter=line,junit",
}
REPORTER_FLAGS = r" (?:-R|--(?:test-)?reporters?(?:-options?|-destination)?)[ =]\S+| --watch\w*|^ (?:run|watch)\b"


def holds_tests(layout: Layout, path: str) -> bool:
    if not _has_a_test_word(path) or not NEVER_RUN.isdisjoint(path.split("/")):
        return False
    if path.rpartition(".")[0].endswith((".test", ".spec")):
        return True
    if not re.search(LIKELY_PLACE, path) or path.endswith(".d.ts"):
        return False
    code = text_of(layout, path)
    if stem_of(path) == project_of(layout, path).folder + "test" and "assert" in code:  # which `node --test` takes
        return True
    indents = re.findall(DEFINES_A_TEST, code) or re.findall(DEFINES_A_TEST, tidied(code))
    return "" in indents or (bool(indents) and not re.search(EXPORTS, code))  # else it offers them to other files


def is_test_side(layout: Layout, path: str) -> bool:
    if layout.holds_tests(path) or path in project_of(layout, path).set_up_files:
        return True
    return _has_a_test_word(path) and bool(re.search(HELPER_NAME, path) or re.search(HELPER_FOLDER, path))


def _has_a_test_word(path: str) -> bool:
    """Most of the product's paths have none, and so no pattern is compiled for them."""
    return any(word in path.lower() for word in ("test", "spec", "jest", "e2e", "cy."))


def command(layout: Layout, folder: str) -> str:
    """With the arguments that the project's `test` script gives its runner. Jest has no JUnit reporter of its own."""
    project = project_at(layout, folder)
    if not layout.tree.entry(folder + projects.MANIFEST) or not project.runners:
        return ""
    script = str(projects.table_of(layout, folder, "scripts").get("test", ""))
    runner = next((runner for runner in project.runners if runner in script), project.runners[0])
    if runner == projects.JEST and ('"jest-junit"' not in project.text or "react-scripts" in script):
        return ""
    given = re.search(rf"\b{runner}( [^&|;]*)", script)
    return REPORTERS[runner] + (re.sub(REPORTER_FLAGS, "", given[1]).rstrip() if given else "")
