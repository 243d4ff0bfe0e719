"""Gitea."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from freezegate.hints import Any
from freezegate.review.hosts import pulls
from freezegate.review.hosts.api import MOST_PAGES, Api, too_long
from freezegate.review.hosts.model import Request, Review, time_of
from freezegate.review.target import Lead

PAGE = 50  # the most that Gitea gives, unless its administrator says otherwise


def connect(address: str, repository: str) -> Api:
    return Api(f"{address}/repos/{repository}", {})


def named(api: Api, lead: Lead) -> Iterable[Request]:
    """No call takes the id that Gitea 1.25 gives its hooks, but a request that is being merged is among the open."""
    if lead.number:
        return [pulls.request(api.get(f"/pulls/{lead.number}"))]
    for pull in _listing(api, "/pulls?state=open&sort=recentupdate&"):
        if pull["id"] == lead.id:
            return [pulls.request(pull)]
    return []


def holding(api: Api, commit: str) -> Iterable[Request]:
    """Gitea knows only the request that a commit merged."""
    pull = api.get(f"/commits/{commit}/pull", may_be_absent=True)
    return [pulls.request(pull)] if pull else []


def reviews(api: Api, request: Request) -> Iterable[Review]:
    def voiding_events() -> list[tuple[float, str]]:
        events = _listing(api, f"/issues/{request.number}/timeline?")
        retargets = (one for one in events if one["type"] == "change_target_branch")
        return [(time_of(one["created_at"]), pulls.RETARGETED) for one in retargets]

    return pulls.approving(_listing(api, f"/pulls/{request.number}/reviews?"), voiding_events)


def _listing(api: Api, query: str) -> Iterator[Any]:
    """Gitea drops what it hides after it has cut the pages, so a short page need not be the last.

    With no page number it gives all the reviews or the whole timeline, or else the first page. An item may come twice.
    """
    for number in range(1, MOST_PAGES + 1):
        answer = api.page(f"{query}limit={PAGE}" + (f"&page={number}" if number > 1 else ""))
        items = api.items(answer)
        yield from items
        if not items and number * PAGE >= int(answer.headers.get("X-Total-Count", 0)):
            return
    raise too_long()
