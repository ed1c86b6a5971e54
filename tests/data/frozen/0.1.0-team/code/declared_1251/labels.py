# coding: cp1251
from declared_1251.words import TITLE


def label(order):
    number = order.number
    return "кофе: " + number


def heading(order):
    return TITLE + order.name
