class LocatorError(Exception):
    """Code or history that can't be found or read. The message names the cause and the remedy."""
