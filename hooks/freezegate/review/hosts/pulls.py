"""Pull requests and reviews in the shape that GitHub and Gitea share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from freezegate.hints import Any
from freezegate.review.hosts.model import Request, Review, login_of, time_of

SILENT = ("PENDING", "COMMENT", "COMMENTED")  # these leave an earlier approval standing, on the host too
RETARGETED = "the request's target has changed since"


def request(pull: Any) -> Request:
    """Until it is merged, `merge_commit_sha` is that of a trial merge."""
    landed = pull["merge_commit_sha"] if pull.get("merged_at") else ""
    return Request(int(pull["number"]), login_of(pull["user"]), pull["base"]["ref"], pull["state"] == "open", landed)


def approving(reviews: Iterable[Any], voiding_events: Callable[[], list[tuple[float, str]]]) -> Iterator[Review]:
    """`voiding_events` gives what leaves earlier reviews unproven: when each happened, and what it was."""
    voiding_events = cache(voiding_events)
    in_order = sorted(reviews, key=lambda review: int(review["id"]))
    latest = {login_of(review["user"]): review for review in in_order if review["state"] not in SILENT}
    for login, review in latest.items():
        if review["state"] == "DISMISSED" or review.get("dismissed"):
            yield Review(login, "", flaw="it was dismissed")
        elif review["state"] == "APPROVED":
            given = time_of(review["submitted_at"])
            flaw = next((what for when, what in voiding_events() if when >= given), "")
            yield Review(login, str(review["commit_id"]), flaw=flaw)
