"""The name by which code outside the locator imports a parsed file."""

from bicameral.locator.languages.engine.code_file import CodeFile

__all__ = ["CodeFile"]
