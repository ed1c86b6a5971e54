from undeclared_1251.words import TITLE


def label(order):
    number = order.number
    return "Спасибо за покупку кофе: " + number


def heading(order):
    return TITLE + order.name
