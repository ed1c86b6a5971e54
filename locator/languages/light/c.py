"""C."""

from bicameral.locator.languages.light.c_family import CFamily

LANGUAGE = CFamily("c")
