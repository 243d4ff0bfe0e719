"""What the door's findings say about a difference: it follows a rename, or a reviewer has already seen it."""

from __future__ import annotations

import re

from freezegate.change.finding import WARNING, Finding
from freezegate.formats.junit import Case
from freezegate.gate.logged_tests import FAILS
from freezegate.gate.retest.differences import Difference
from freezegate.languages import language_of
from freezegate.ledger import names
from freezegate.review import verdict
from freezegate.review.proposal import Proposal
from freezegate.weakening.data.files import kind_of
from freezegate.weakening.levels import FOLLOWED

# How Python and JavaScript say that a name or a parameter is not there.
TRIPS = r"""(?x) (?: failed\ on\ \w+\ with\ " )? (?:
      (?: Import | ModuleNotFound | Name ) Error:
    | AttributeError: (?!\ 'NoneType') .* (?: has\ no\ attribute | does\ not\ have\ the\ attribute )
    | TypeError: .* \(\)\ (?: got\ | missing\ | takes\ )
    | TypeError: .* \ is\ not\ a\ (?: function | constructor ) )"""


class Door:
    def __init__(self, proposal: Proposal, paths: list[str]) -> None:
        self._change, self._paths = proposal.change, paths
        self._found = list(verdict.run("weakened-tests", proposal.change))
        self._approved = {id(one) for one in verdict.settle(proposal, self._found).approved}

    def about(self, difference: Difference) -> list[Finding]:
        """The findings on that test. An edited test with none has its file's; any other, the changed shared files'."""
        test, file = difference.test, names.file_of(difference.test)
        own = [one for one in self._found if test in (one.subject, names.file_of(one.subject))]
        if own or self._is_edited(test):
            return own or [one for one in self._found if one.subject == file]
        shared = [path for path in self._paths if self._is_shared(path)]
        found = [one for one in self._found if one.subject in shared]
        return found if {one.subject for one in found} == set(shared) else []

    def covers(self, difference: Difference) -> bool:
        """Whether the difference is approved already, or the old test only trips on a name that it follows."""
        found = self.about(difference)
        left = [one for one in found if id(one) not in self._approved]
        if not found or any(one.rule != FOLLOWED for one in left):
            return False
        if len(left) < len(found):  # a reviewer has seen it
            return True
        return difference.rule == FAILS and all(map(_trips, difference.cases)) and self._shared_files_hold()

    def _shared_files_hold(self) -> bool:
        """A test that trips has checked nothing, so reading or a reviewer must answer for every shared file."""
        for path in filter(self._is_shared, self._paths):
            found = [one for one in self._found if one.subject == path]
            if not found and not language_of(path):
                return False
            if any(one.rule != FOLLOWED and id(one) not in self._approved for one in found):
                return False
        return True

    def only_warns(self, difference: Difference) -> bool:
        """Under `changed_tests: warning`."""
        found = [one for one in self.about(difference) if one.rule != FOLLOWED]
        return bool(found) and all(one.level == WARNING for one in found)

    def _is_edited(self, test: str) -> bool:
        old = self._change.base.test(test)
        if not old:
            return False
        new = self._change.head.test(test)
        return not new or new.written != old.written

    def _is_shared(self, path: str) -> bool:
        """Whether it could change a test that has no finding of its own. New tests and new data cannot."""
        change = self._change
        if path in change.test_files:
            return any(one.subject == path for one in self._found)
        is_new_data = kind_of(change.head, path) or change.head.layout.looks_like_tests(path)
        return bool(change.base.tree.entry(path)) or not is_new_data


def _trips(case: Case) -> bool:
    """The error of a whole file ends its traceback."""
    for failure in case.failures:
        last = re.findall(r"(?m)^E +(\w+Error: .*)", failure.body)[-1:]
        said = [failure.message, f"{failure.type}: {failure.message}"] if case.is_test else last
        if not any(re.match(TRIPS, text) for text in said):
            return False
    return True
