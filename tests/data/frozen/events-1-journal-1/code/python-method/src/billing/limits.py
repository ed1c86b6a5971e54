from enum import Enum

WEEKS = 2
WINDOW_DAYS = WEEKS * 7
PAGE_SIZE = 50


class Tier(Enum):
    FREE = "free"
    GOLD = "gold"
