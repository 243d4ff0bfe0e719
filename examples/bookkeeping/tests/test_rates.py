from books import exchange_rate


def test_timeout():
    assert exchange_rate("EUR") == 108
