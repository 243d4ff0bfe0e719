from hypothesis import given
from hypothesis import strategies as st

from books import split, transfer

accounts = st.sampled_from(["cash", "sales", "tax"])


@given(st.lists(st.tuples(accounts, accounts, st.integers(0, 10**9))))
def test_zero_sum(transfers):
    """The books sum to zero after any transfers."""
    balances = {}
    for source, destination, cents in transfers:
        balances = transfer(balances, source, destination, cents)
    assert sum(balances.values()) == 0


@given(st.integers(0, 10**9), st.integers(1, 50))
def test_split_loses_nothing(cents, ways):
    """The shares add up to the whole."""
    assert sum(split(cents, ways)) == cents
