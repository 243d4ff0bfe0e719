"""Double-entry bookkeeping, in whole cents."""

import os
import secrets
from datetime import datetime, timezone


def transfer(balances, source, destination, cents):
    moved = dict(balances)
    moved[source] = moved.get(source, 0) - cents
    moved[destination] = moved.get(destination, 0) + cents
    return moved


def split(cents, ways):
    """Shares that differ by at most a cent and lose none."""
    share, extra = divmod(cents, ways)
    return [share + (number < extra) for number in range(ways)]


def invoice(customer, lines):
    items = [{"item": item, "cents": cents} for item, cents in lines]
    return {"version": 3, "customer": customer, "items": items, "total": sum(cents for _, cents in lines)}


def exchange_rate(currency):
    """Stands in for a remote service that sometimes times out. RATES=timeout or RATES=wrong makes it misbehave."""
    if os.environ.get("RATES") == "timeout":
        now = datetime.now(timezone.utc).isoformat()
        raise TimeoutError(f"rates sandbox gave no answer at {now} id={secrets.token_hex(4)}")
    return 0 if os.environ.get("RATES") == "wrong" else {"EUR": 108, "GBP": 127}[currency]
