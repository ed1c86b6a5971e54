"""The rules are mostly long lists of names, which read best as running text."""


def listed(names: str) -> tuple[str, ...]:
    return tuple(names.split())
