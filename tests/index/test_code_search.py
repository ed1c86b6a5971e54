"""The index may make a search quick, but never changes what it finds."""

import pytest

REFUND = "def refund_parcel(order):\n    return order.gateway.reverse_charge(order.total_paid)\n"
LEFT_OUT = {
    "static/vendor/pay.py": REFUND,
    "shop/pay_pb2.py": REFUND,
    "shop/made.py": f"# This file is generated. Do not edit.\n{REFUND}",
}


@pytest.mark.parametrize("path", LEFT_OUT)
def test_code_is_found_in_a_file_that_the_index_leaves_out(shop, workspace, path):
    def found():
        codebase = workspace.codebase()
        named = codebase.search.named(codebase.work_tree, "refund_parcel", (".py",))
        mentioning = codebase.search.mentioning(codebase.work_tree, ["reverse_charge", "total_paid"], (".py",))
        return [hit.path for hit in named], [hit.path for hit in mentioning]

    shop.write({path: LEFT_OUT[path]})
    scanned = found()
    assert workspace.fresh_index().is_built()
    assert found() == scanned == ([path], [path])


def test_the_same_symbols_are_found_in_the_same_order(shop, workspace):
    def found():
        codebase = workspace.codebase()
        hits = codebase.search.mentioning(codebase.work_tree, ["reverse_charge", "total_paid"], (".py",))
        return [hit.path for hit in hits]

    shop.write({"a_pb2.py": REFUND, "b.py": REFUND, "c_pb2.py": REFUND})
    shop.write({name: REFUND.replace("total_paid", "subtotal_paid") for name in ("d.py", "d_pb2.py")})
    scanned = found()
    assert workspace.fresh_index().is_built()
    assert found() == scanned == ["a_pb2.py", "b.py", "c_pb2.py"]
