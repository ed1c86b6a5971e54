"""Every surface replaces a lost region in one way."""

REFUND = "def refund_parcel(order):\n    return order.gateway.reverse_charge(order.total_paid)\n"


def test_a_lost_region_that_is_replaced_by_bound_code_leaves_one_binding(repo):
    repo.write({"pay.py": REFUND}).commit()
    decision_id = repo.json("add", "Refunds reverse the charge", "--at", "pay.py:refund_parcel")["decision_id"]
    [lost] = repo.json("show", decision_id)["code_regions"]
    repo.write({"pay.py": "def credit(user, amount):\n    user.wallet += amount\n"})
    repo.run("bind", decision_id, "pay.py:credit")
    repo.run("bind", decision_id, "pay.py:credit", "--replace", lost["region_id"])
    assert [each["symbol"] for each in repo.json("show", decision_id)["code_regions"]] == ["credit"]
