"""GitHub and GitHub Enterprise Server."""

from __future__ import annotations

from collections.abc import Iterable

from freezegate.review.hosts import pulls
from freezegate.review.hosts.api import Api
from freezegate.review.hosts.model import Request, Review, time_of
from freezegate.review.target import Lead

VOIDING = {
    "base_ref_changed": pulls.RETARGETED,
    "automatic_base_change_succeeded": pulls.RETARGETED,
    # GitHub can then give a review the new head as its commit, which its reviewer never saw.
    "head_ref_force_pushed": "the branch has been force-pushed since",
}


def connect(address: str, repository: str) -> Api:
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    return Api(f"{address}/repos/{repository}", headers)


def named(api: Api, lead: Lead) -> Iterable[Request]:
    return [pulls.request(api.get(f"/pulls/{lead.number}"))]


def holding(api: Api, commit: str) -> Iterable[Request]:
    return map(pulls.request, api.listing(f"/commits/{commit}/pulls"))


def reviews(api: Api, request: Request) -> Iterable[Review]:
    def voiding_events() -> list[tuple[float, str]]:
        events = api.listing(f"/issues/{request.number}/events")
        return [(time_of(one["created_at"]), VOIDING[one["event"]]) for one in events if one["event"] in VOIDING]

    return pulls.approving(api.listing(f"/pulls/{request.number}/reviews"), voiding_events)
