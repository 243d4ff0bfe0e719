"""The tests of a language in which only a boolean can be true or false."""

from __future__ import annotations

from freezegate.hints import TYPE_CHECKING
from freezegate.languages.syntax.side import SyntaxSide

if TYPE_CHECKING:
    from freezegate.languages.expansion.trace import Run, Step
    from freezegate.languages.protocols import Expanded, Test


class TypedSide(SyntaxSide):
    def runs(self, test: Test, expanded: Expanded | None = None, *, by_row: bool = False) -> list[Run]:
        runs = super().runs(test, expanded, by_row=by_row)
        for step in {step for run in runs for step in run.steps if step.kind == "check"}:
            self.restate(step)
        return runs

    def restate(self, check: Step) -> None:
        """A claim of truth is about `bool(x)`. To the model, `x == "true"` and `x == 1` would show that `x` is true."""
        from freezegate.languages.expansion.values import Value, is_operator  # a change that only adds needs none

        relation, subject, expected = check.claim
        expects_a_boolean = expected.kind == "constant" and expected.label.lower() in ("true", "false")
        is_surely_a_boolean = subject.kind == "constant" or is_operator(subject, "and", "or")
        if not is_surely_a_boolean and (expects_a_boolean or relation in ("true", "false")):
            check.claim = check.claim._replace(subject=Value("pure", None, (Value("outside", "bool"), subject)))
