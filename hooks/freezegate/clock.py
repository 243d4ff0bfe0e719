"""Dates and times in stored files. Inside the program a time is seconds since the epoch, and a day is YYYY-MM-DD."""

from __future__ import annotations

import re
import time

HOUR = 3600
DAY = 24 * HOUR
SKEW = 300  # how far ahead of our clock another machine's may be


def stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def day(seconds: float) -> str:
    return stamp(seconds)[:10]


def parse_time(text: object) -> float | None:
    """An RFC 3339 time, or None. A time without a zone is ambiguous, so it is None too."""
    shape = r"(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d(?::\d\d)?)(\.\d+)?(?:[Zz]|([+-]\d\d):?(\d\d))"
    match = re.fullmatch(shape, text, re.ASCII) if isinstance(text, str) else None
    if not match:
        return None
    from datetime import datetime

    date, clock, fraction, hours, minutes = match.groups()
    try:
        moment = datetime.fromisoformat(f"{date}T{clock}{hours or '+00'}:{minutes or '00'}")
    except ValueError:
        return None
    return moment.timestamp() + float(fraction or 0)


def parse_day(text: object) -> float | None:
    """The start of a YYYY-MM-DD day in UTC, or None."""
    return parse_time(f"{text}T00:00Z") if isinstance(text, str) else None
