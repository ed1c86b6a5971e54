from .limits import WINDOW_DAYS, Tier
