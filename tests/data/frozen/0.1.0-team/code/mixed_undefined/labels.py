from mixed_undefined.words import TITLE


def label(order):
    number = order.number
    return "naÃ¯ve  café: " + number


def heading(order):
    return TITLE + order.name
