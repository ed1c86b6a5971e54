def shipping_cost(total):
    return 0 if total >= 80 else 4.95


def can_refund(order, today):
    return (today - order.delivered).days <= 30


def fee(total):
    return total * 0.02


# Totals are rounded to whole cents.
def round_total(total):
    return round(total, 2)
