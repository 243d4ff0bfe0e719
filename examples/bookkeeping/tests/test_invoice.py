import json
from pathlib import Path

from books import invoice


def test_v3():
    golden = json.loads((Path(__file__).parent / "golden" / "invoice_v3.json").read_text())
    assert invoice("Example Ltd", [("paper", 450), ("ink", 1999)]) == golden
