"""The index may make a search quick, but never changes what it finds."""

import pytest

from bicameral.locator.index.selection import MAX_INDEXED_BYTES
from tests.ledger_support import status, verified

REFUND = "def refund_parcel(order):\n    return order.gateway.reverse_charge(order.total_paid)\n"
TOO_LARGE = REFUND + f"note('{'a remark ' * 20}')\n" * (MAX_INDEXED_BYTES // 180)
COPIES = {
    "static/vendor/pay.py": REFUND,
    "shop/pay_pb2.py": REFUND,
    "shop/made.py": f"# This file is generated. Do not edit.\n{REFUND}",
}


def test_code_is_found_in_a_large_file_and_in_no_generated_one(shop, workspace):
    def found():
        codebase = workspace.codebase()
        named = codebase.search.named(codebase.work_tree, "refund_parcel", (".py",))
        mentioning = codebase.search.mentioning(codebase.work_tree, ["reverse_charge", "total_paid"], (".py",))
        return [hit.path for hit in named], [hit.path for hit in mentioning]

    shop.write(COPIES | {"large.py": TOO_LARGE})
    scanned = found()
    assert workspace.fresh_index().is_built()
    assert found() == scanned == (["large.py"], ["large.py"])


@pytest.mark.parametrize("path", COPIES)
def test_code_that_lives_on_only_in_a_generated_file_was_removed(repo, path):
    repo.write({"pay.py": REFUND}).commit()
    decision_id = verified(repo, "Refunds are in full", "pay.py:refund_parcel")
    assert status(repo.write({"pay.py": "", path: COPIES[path]}), decision_id) == "drifted"


def test_the_same_symbols_are_found_in_the_same_order(shop, workspace):
    def found():
        codebase = workspace.codebase()
        hits = codebase.search.mentioning(codebase.work_tree, ["reverse_charge", "total_paid"], (".py",))
        return [hit.path for hit in hits]

    shop.write({"a.py": TOO_LARGE, "b.py": REFUND, "c.py": TOO_LARGE})
    shop.write({"d.py": REFUND.replace("total", "subtotal"), "e.py": TOO_LARGE.replace("total", "subtotal")})
    scanned = found()
    assert workspace.fresh_index().is_built()
    assert found() == scanned == ["a.py", "b.py", "c.py"]
