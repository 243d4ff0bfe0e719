"""Reading a host's REST API. The token goes to one origin and into no message, and no call waits without end."""

from __future__ import annotations

import json
import os
import re
import threading
import time
from collections.abc import Iterator
from concurrent import futures
from email.message import Message
from http.client import HTTPException
from urllib import request
from urllib.parse import urljoin, urlsplit

from freezegate import __version__, limits
from freezegate.errors import Problem
from freezegate.formats.policy import HOST_TOKEN
from freezegate.hints import Any, NamedTuple

REDIRECTS = (301, 302, 303, 307, 308)
MOST_TRIES = 4  # of one call, with its redirects
MOST_PAGES = 100
MOST_PAUSE = 5  # seconds that a host may ask us to wait


class Answer(NamedTuple):
    status: int
    headers: Message
    body: bytes


class Api:
    def __init__(self, root: str, headers: dict[str, str]) -> None:
        """`root` is the repository's address in the API."""
        self.root = root
        self._token = os.environ.get(HOST_TOKEN, "").strip()
        self._headers = {"Accept": "application/json", "User-Agent": f"freezegate/{__version__}", **headers}
        self._time_left = float(limits.HOST_CALLS)
        # With no other handler, a redirect or an error is just an answer. A proxy could read what goes over http.
        self._opener = request.OpenerDirector()
        proxies = request.ProxyHandler(None if root.startswith("https:") else {})
        for handler in (proxies, request.HTTPHandler(), request.HTTPSHandler()):
            self._opener.add_handler(handler)

    def get(self, path: str, *, may_be_absent: bool = False) -> Any:
        answer = self.page(path)
        return None if may_be_absent and answer.status == 404 else self._parsed(answer)

    def listing(self, path: str) -> Iterator[Any]:
        """Every item, from a host whose pages link to the next."""
        url = f"{self.root}{path}?per_page=100"
        for _ in range(MOST_PAGES):
            answer = self._ask(url)
            yield from self.items(answer)
            link = re.search(r'<([^>]*)>\s*;\s*rel="next"', ",".join(answer.headers.get_all("Link", [])))
            if number := answer.headers.get("X-Next-Page"):
                url = f"{self.root}{path}?per_page=100&page={int(number)}"
            elif link:
                url = urljoin(url, link[1])
            else:
                return
        raise too_long()

    def page(self, path: str) -> Answer:
        return self._ask(self.root + path)

    def items(self, answer: Answer) -> list[Any]:
        items = self._parsed(answer)
        if not isinstance(items, list | None):  # Go writes an empty list as null
            raise TypeError("not a list")
        return items or []

    def _parsed(self, answer: Answer) -> Any:
        status = answer.status
        if status == 200:
            return json.loads(answer.body)
        if status == 429 or answer.headers.get("X-RateLimit-Remaining") == "0" or "Retry-After" in answer.headers:
            raise Problem(f"it limits the rate of calls ({status}); try again later{self._without_a_token}")
        if status in (401, 403, 404):
            fix = f"check host_reviews in the policy, and that {HOST_TOKEN} can read pull requests"
            raise Problem(f"it answered {status}; {fix}{self._without_a_token}")
        raise Problem(f"it answered {status}; try again later")

    @property
    def _without_a_token(self) -> str:
        return "" if self._token else f" ({HOST_TOKEN} is not set)"

    def _ask(self, url: str) -> Answer:
        for _ in range(MOST_TRIES):
            if urlsplit(url)[:2] != urlsplit(self.root)[:2]:
                raise Problem("it points to another address, which is not followed; correct host_reviews.api")
            answer = self._in_time(url)
            pause = answer.headers.get("Retry-After", "")
            if answer.status in REDIRECTS and "Location" in answer.headers:
                url = urljoin(url, answer.headers["Location"])
            elif answer.status in (403, 429, 503) and pause.isdecimal() and int(pause) <= MOST_PAUSE:
                self._time_left -= int(pause)
                time.sleep(int(pause))
            else:
                break
        return answer

    def _in_time(self, url: str) -> Answer:
        """A socket's own limit starts again with each byte, and does not cover looking up a name."""
        seconds, started = min(limits.HOST_CALL, self._time_left), time.monotonic()
        if seconds <= 0:
            raise Problem(f"its answers took over {limits.HOST_CALLS} seconds in all")
        future: futures.Future[Answer] = futures.Future()

        def call() -> None:
            try:
                future.set_result(self._call(url))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=call, daemon=True).start()
        try:
            return future.result(seconds)
        except futures.TimeoutError:
            raise Problem(f"it did not answer within {seconds:.0f} seconds") from None
        except OSError as error:
            raise Problem(str(getattr(error, "reason", error))) from None
        except HTTPException:
            raise Problem("its answer broke off, or is not HTTP") from None
        finally:
            self._time_left -= time.monotonic() - started

    def _call(self, url: str) -> Answer:
        if not re.fullmatch(r"[!-~]*", self._token):
            raise Problem(f"{HOST_TOKEN} holds a space or a character that no token has")
        headers = self._headers | ({"Authorization": f"Bearer {self._token}"} if self._token else {})
        with self._opener.open(request.Request(url, headers=headers), timeout=2 * limits.HOST_CALL) as stream:
            body = stream.read(limits.HOST_ANSWER + 1)
            if len(body) > limits.HOST_ANSWER:
                raise Problem(f"its answer is over the limit of {limits.HOST_ANSWER:,} bytes")
            return Answer(stream.status, stream.headers, body)


def too_long() -> Problem:
    return Problem(f"its list has more than {MOST_PAGES} pages")
