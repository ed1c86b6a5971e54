"""Naming a database so that SQLite takes options with it. Hooks import this, so it imports nothing."""


def uri_of(absolute_path: str, options: str = "") -> str:
    """SQLite refuses a URI that names a host, so the host of a UNC path is written as a part of the path."""
    path = absolute_path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    if not path.startswith("/"):  # as on Windows
        path = ("" if path.startswith("\\") else "/") + path.replace("\\", "/")
    return f"file://{path}?{options}"
