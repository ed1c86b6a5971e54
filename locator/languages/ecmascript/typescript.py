"""TypeScript."""

from bicameral.locator.languages.ecmascript.language import EcmaScript

LANGUAGE = EcmaScript("typescript")
