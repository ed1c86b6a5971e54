"""TypeScript with JSX."""

from bicameral.locator.languages.ecmascript.language import EcmaScript

LANGUAGE = EcmaScript("tsx")
