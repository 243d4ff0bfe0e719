"""`freezegate gate`: the hooks' checks, the properties, the fixtures, and only then the tokens."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from functools import partial

from freezegate import clock, files
from freezegate.change.finding import Finding
from freezegate.change.snapshot import Snapshot, snapshot_at
from freezegate.checks.frozen_paths import edits_only_frozen_paths
from freezegate.cli.output import markdown
from freezegate.cli.output.report import report
from freezegate.doors import ci, working
from freezegate.errors import Problem
from freezegate.formats import junit
from freezegate.formats.junit import Report
from freezegate.gate import answers, laneless, recording, replays, run_findings, runner, sightings
from freezegate.gate.base_report import stopped
from freezegate.gate.decision import EXIT_CODES, REGENERABLE, Decision, decide
from freezegate.gate.listing import Listing
from freezegate.gate.optional import OptionalTests
from freezegate.gate.retest.step import Step
from freezegate.gate.runner import Run
from freezegate.gate.wallet import Wallet
from freezegate.git.repo import Repo
from freezegate.hints import NamedTuple
from freezegate.ledger import tokens
from freezegate.ledger.outline import Row
from freezegate.review import verdict
from freezegate.review.log import Entry, Log
from freezegate.review.verdict import Verdict
from freezegate.text import count, raw

IN_A_FORK = (
    "only known flakes failed, but a fork's job cannot spend a replay, so none was run or spent; "
    "run the tests and the gate again, or have a maintainer run this commit in the project itself"
)


def run(args: Namespace) -> int:
    gate = Gate(args)
    with runner.one_run() as shared:
        entry = gate.record(gate.first_pass(shared))
        while entry["action"] == "hold" and not args.fixture_report and gate.replays < replays.MOST:
            entry = gate.record(gate.replay(shared, entry))
    if entry["action"] == "hold" and gate.replays:
        gate.notes.append(f"a hold is not a merge, and {gate.replays + 1} failures in a row may be no flake")
    elif entry["action"] == "hold":
        gate.notes.append("a hold is not a merge: run the gate again")
    elif entry["action"] == "reject":
        gate.notes.append("regenerable: yes" if entry["regenerable"] else "regenerable: no")
    answers_given = ", ".join(f"{field} {entry[field] or 'not run'}" for field in ("property", "fixture"))
    title = f"{entry['action']} ({entry['reason']}): {answers_given}"
    if gate.replays:
        title += f", on replay {gate.replays}"
    notes = [*dict.fromkeys(gate.notes), *filter(None, gate.warnings.values())]
    result = Verdict(gate.findings, notes=notes, ask=gate.ask)
    report(result, args.format, title, **entry)
    if args.markdown:
        page = markdown.report(result._replace(approved=list(gate.approved.values())), gate.proposal.change, title)
        files.write({args.markdown: raw(page)})
    return EXIT_CODES[entry["action"]]


class Before(NamedTuple):
    """What is known before the fixture run, and holds for its replays too."""

    properties: Report
    on_the_base: Report
    listing: Listing
    optional: OptionalTests
    missing_locks: list[Finding]
    findings: list[Finding]


class Gate:
    """One pass through the steps. It gathers what they find, and stops at the first that decides."""

    _before: Before
    _fixtures: Report  # of the latest run

    def __init__(self, args: Namespace) -> None:
        self.args = args
        self.repo = Repo()
        self.proposal = working.propose(self.repo, args.base, as_run=True)
        if not self.repo.bare and self.proposal.staged is None:
            raise Problem("this job has not checked out the pull request, so its tests cannot run; use `pull_request`")
        if not verdict.is_guarded(self.proposal):
            raise Problem("there is no policy or ledger here; run `freezegate init`")
        change = self.proposal.change
        self.policy = change.rules.policy
        self.seconds = runner.time_limit(args.timeout, self.policy)
        self.retest = Step(self.proposal, args, self.seconds)
        # The ledger beside the code that runs: a stale branch cannot run a property that the target has gained.
        checked_out = Snapshot(self.proposal.staged or change.head.tree, change.rules.target)
        self.here = checked_out if checked_out.has_ledger else change.head
        self.wallet = Wallet(snapshot_at(self.repo, self.proposal.target.tip), self.policy)
        self.findings: list[Finding] = []
        self.approved: dict[tuple[str, ...], Finding] = {}  # a replay settles them again
        self.notes: list[str] = []
        self.warnings: dict[str, str] = {}  # the latest for each token
        self.ask = ""
        self.fitting: list[list[Row]] = []  # for each failure of the fixture run
        self.outcomes: Entry = {}  # of the latest run
        self.replays = 0
        self.entry: Entry = {"kind": "decision", "time": clock.stamp(change.now), "patch_id": change.fingerprint}
        self.entry |= dict.fromkeys(("property", "fixture", "token_signature"))
        self.entry["only_frozen"] = edits_only_frozen_paths(change)
        self.entry["tree"] = sightings.tree_id(checked_out.tree)

    def first_pass(self, shared: str) -> Decision:
        """`shared` is a folder for this run alone."""
        checked = verdict.judge(self.proposal)
        missing_locks = [finding for finding in checked.findings if finding.rule == "lock-missing"]
        others = [finding for finding in checked.findings if finding.rule != "lock-missing"]
        if self._refuses(checked._replace(findings=others)):
            return Decision("reject", "checks-refused")
        change, on_the_base = self.proposal.change, junit.read(self.args.base_report)
        listing = Listing.of(self.here, lambda: laneless.everywhere(self.here, change.base))
        settled = run_findings.answered_for(on_the_base, listing)
        optional = OptionalTests(self.here, change.base, change, settled, checked.approved)
        properties = self._property_run(shared)
        answer, found = answers.property_answer(properties, listing, optional)
        self.entry["property"] = answer
        self.outcomes = sightings.of(properties.report, listing)
        self.findings += found
        if answer != "pass":
            return decide(answer, None, [])
        if failed := self._failed_lint():
            return Decision("reject", failed)
        self._before = Before(properties.report, on_the_base, listing, optional, missing_locks, list(self.findings))
        return self._judge(self._run(shared, "fixture", may_be_empty=self._owes_no_fixture(optional)))

    def replay(self, shared: str, hold: Entry) -> Decision:
        """The held tests again. What comes of it is judged as the first run was."""
        self.replays += 1
        self.entry |= {"replay": self.replays, "replayed": hold["failed"]}
        self.findings, self.fitting = list(self._before.findings), []
        held = self._fixtures
        run_tests = partial(runner.run_tests, folder=self.repo.top, seconds=self.seconds, shared=shared)
        again = replays.replay(runner.command_for(self.policy, "fixture"), held, shared, run_tests)
        return self._judge(again, list(replays.unanswered(held, again.report)))

    def _judge(self, fixtures: Run, unanswered: Sequence[Finding] = ()) -> Decision:
        """The fixture run, or a replay of it."""
        properties, on_the_base, listing, optional, missing_locks, _ = self._before
        self._fixtures = fixtures.report
        fixture, found = answers.fixture_answer(fixtures, listing, optional)
        if missing_locks or unanswered:
            fixture = "missing"
        self.entry["fixture"] = fixture
        self.findings += [*missing_locks, *unanswered, *found]
        both = Report(properties.cases + fixtures.report.cases, [])
        self.outcomes = sightings.of(both, listing)
        if not fixtures.trouble:
            self.notes += run_findings.vanished(both, listing)
            if self._refuses(self._about_the_runs(both, on_the_base, listing, optional)) and fixture != "missing":
                return Decision("reject", "tests-refused")
        if fixture == "mismatch":
            self.fitting = [group for case in fixtures.report.failing for group in self.wallet.fitting(case, listing)]
        return decide("pass", fixture, ["live" if group else "none" for group in self.fitting])

    def record(self, decision: Decision) -> Entry:
        """Put it on the log. Where every failure has a token, the log has the last word."""
        entry = self.entry | self.outcomes | decision._asdict() | {"regenerable": decision.reason in REGENERABLE}
        if self.approved and (reviews := verdict.host_reviews(self.proposal)):
            entry |= reviews.entry()
        if self.fitting and all(self.fitting):
            return self._spend(entry)
        written = recording.note(self.repo, entry)
        if not written:
            self.notes.append("this decision is not on the log, which could not be written in time")
        return written or entry

    def _spend(self, entry: Entry) -> Entry:
        log = Log(self.repo)
        try:
            entry = recording.spend(log, entry, self.wallet, self.fitting)
        except Problem:
            if not ci.build().is_fork:
                raise
            entry = recording.unspent(log, entry, self.wallet, self.fitting)
            self.notes.append(IN_A_FORK if entry["action"] == "quarantine" else "a fork's decision is not on the log")
            return entry
        for token in self.wallet.tokens:
            if (left := entry["left"].get(tokens.key(token))) is not None:
                about = f"{token['test_id']} failed; token {token['signature']} has {count(left, 'replay')} left"
                self.notes.append(about)
                self.warnings[token["signature"]] = self.wallet.warning(token, left, log.now())
        return entry

    def _refuses(self, result: Verdict) -> bool:
        """Whether this step's verdict refuses. Either way it becomes part of the gate's."""
        self.findings += result.findings
        self.approved |= {(one.rule, one.subject, one.message): one for one in result.approved}
        self.notes += result.notes
        self.ask = result.ask
        return result.refused

    def _property_run(self, shared: str) -> Run:
        """Each row is looked for afterwards, so a run that is rightly empty needs no other check."""
        if self.here.outline.counts["property"]:
            return self._run(shared, "property", may_be_empty=True)
        self.notes.append("the ledger has no property, so the property answer is a vacuous pass")
        return Run(runner.from_reports(self.args.property_report).report)

    def _owes_no_fixture(self, optional: OptionalTests) -> bool:
        rows = self.here.rows.values()
        others = (row for row in rows if row.get("lane") != "property")
        return bool(rows) and not self.here.baseline and all(map(optional.may_be_left_out, others))

    def _run(self, shared: str, name: str, *, may_be_empty: bool) -> Run:
        if reports := getattr(self.args, f"{name}_report"):
            return runner.from_reports(reports, may_be_empty=may_be_empty)
        command = runner.command_for(self.policy, name)
        return runner.run_tests(command, self.repo.top, self.seconds, shared, may_be_empty=may_be_empty)

    def _failed_lint(self) -> str | None:
        """The reason code of a failed lint command; one that cannot be regenerated comes first."""
        lint = self.policy.gate.get("lint", {})
        failed = [code for code in lint if runner.execute(lint[code], self.repo.top, self.seconds) != 0]
        self.findings += [run_findings.finding("lint", code, "this lint command failed", lint[code]) for code in failed]
        return min(failed, key=lambda code: code in REGENERABLE, default=None)

    def _about_the_runs(self, both: Report, base: Report, listing: Listing, optional: OptionalTests) -> Verdict:
        found = [*run_findings.unrun(both, listing, ["freeze"], optional), *run_findings.anonymous(both, listing)]
        if self.args.base_report:
            found += stopped(self.proposal, base, both)
        return self.retest.settle(both.cases, found, self.entry)
