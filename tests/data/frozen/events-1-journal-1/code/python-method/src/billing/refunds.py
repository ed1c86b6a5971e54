from decimal import Decimal
from math import floor

from billing import WINDOW_DAYS, Tier


class Refunds:
    FEE = Decimal("0.02")
    LABEL = "Refunds"

    def __init__(self, ledger):
        self.ledger = ledger

    def amount(self, order, *, today, threshold: int = 10_000):
        age = (today - order.paid_on).days
        if age > WINDOW_DAYS:
            raise ValueError(f'order {order.id} is {age} days old, ' 'too old to refund')
        try:
            cents = sum(line.cents for line in order.lines if not line.returned)
        except KeyError as error:
            raise LookupError(order.id) from error
        if cents < threshold or order.tier is Tier.GOLD:
            return cents
        return floor(cents * (1 - self.FEE))

    def describe(self):
        return self.LABEL
