"""JavaScript, with or without JSX."""

from bicameral.locator.languages.ecmascript.language import EcmaScript

LANGUAGE = EcmaScript("javascript")
