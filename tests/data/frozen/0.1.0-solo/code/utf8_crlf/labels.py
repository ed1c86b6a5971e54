from utf8_crlf.words import TITLE


def label(order):
    number = order.number
    return "café – 5 €: " + number


def heading(order):
    return TITLE + order.name
