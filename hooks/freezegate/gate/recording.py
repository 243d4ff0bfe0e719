"""Putting a decision on the log. For a hold, that is the spend."""

from __future__ import annotations

import contextlib
import copy
import threading

from freezegate.errors import Problem
from freezegate.gate.decision import Decision, Token, decide
from freezegate.gate.wallet import Wallet
from freezegate.git.repo import Repo
from freezegate.ledger import tokens
from freezegate.ledger.outline import Row
from freezegate.review.log import Entry, Log

ADMIT_WAIT = 2.0  # seconds
NOT_SPENT = Decision("quarantine", "log-read-only")


def spend(log: Log, entry: Entry, wallet: Wallet, fitting: list[list[Row]]) -> Entry:
    """Decide a mismatch against the newest log, and record it in the same compare-and-swap: all tokens or none."""
    try:
        return log.append(lambda newest: _decided(newest, entry, wallet, fitting))
    except Problem as problem:
        raise Problem(f"no hold: the spend could not be recorded.\n{problem}") from None


def unspent(log: Log, entry: Entry, wallet: Wallet, fitting: list[list[Row]]) -> Entry:
    """The decision of a job that can only read the log. A replay that nobody counts would be a refill."""
    decided = _decided(log.open(), entry, wallet, fitting)
    decision = NOT_SPENT if decided["action"] == "hold" else Decision("reject", decided["reason"])
    return entry | decision._asdict()


def _decided(log: Log, entry: Entry, wallet: Wallet, fitting: list[list[Row]]) -> Entry:
    left = {tokens.key(token): wallet.replays_left(token, log) for group in fitting for token in group}
    chosen = [max(group, key=lambda token: left[tokens.key(token)]) for group in fitting]
    states: list[Token] = ["live" if left[tokens.key(token)] else "dead" for token in chosen]
    decision = decide("pass", "mismatch", states)
    hold = decision.action == "hold"
    used = {tokens.key(token): token for token in chosen if hold or not left[tokens.key(token)]}
    about_the_tokens = {
        "token_signature": ",".join(token["signature"] for token in used.values()),
        "spent": list(used) if hold else [],
        "left": {key: left[key] - 1 if hold else 0 for key in used},
        "expires_at": min(token["expires_at"] for token in used.values()),
    }
    return entry | decision._asdict() | about_the_tokens


def note(repo: Repo, entry: Entry) -> Entry | None:
    """Record a decision that spends nothing. It stands even if this fails, and an admit does not wait for long."""
    written: list[Entry] = []
    own = copy.copy(repo)  # the caller may go on reading objects while the worker still writes
    own.refresh()

    def write() -> None:
        with contextlib.suppress(Exception):  # the caller says that it is not on the log
            written.append(Log(own).record(entry))

    worker = threading.Thread(target=write, daemon=True)
    worker.start()
    worker.join(ADMIT_WAIT if entry["action"] == "admit" else None)
    return written[0] if written else None
