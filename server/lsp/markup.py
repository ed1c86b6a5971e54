"""Writing hovers. Whatever a decision says stays text: no links, images, HTML or headings come of it."""

import re

BRIEF_CHARACTERS = 160

_SPECIAL = re.compile(r"[\\`*\[\]<>~|&@]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.|\$(?=\()|^[-+#=]")
_CODE = re.compile(r"((?<!`)`[^`]+`(?!`))")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class PlainText:
    separator = "\n\n"

    def text(self, text: str) -> str:
        return inert_line(text)

    def phrase(self, text: str) -> str:
        """Text that quotes code between backticks."""
        return self.text(text)

    def strong(self, text: str) -> str:
        return self.text(text)

    def quotation(self, text: str) -> str:
        return f"“{self.text(text)}”"

    def diff(self, text: str) -> str:
        return _CONTROL.sub("\ufffd", text)


class Markdown(PlainText):
    separator = "\n\n---\n\n"

    def text(self, text: str) -> str:
        return _LIST_NUMBER.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", inert_line(text)))

    def phrase(self, text: str) -> str:
        parts = _CODE.split(inert_line(text))
        escaped = [part if position % 2 else _SPECIAL.sub(r"\\\g<0>", part) for position, part in enumerate(parts)]
        return "".join(escaped)

    def strong(self, text: str) -> str:
        return f"**{self.text(text)}**"

    def quotation(self, text: str) -> str:
        return f"> {self.text(text)}"

    def diff(self, text: str) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{fence}diff\n{super().diff(text)}\n{fence}"


def inert_line(text: str) -> str:
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def title(text: str) -> str:
    """For lenses and menus, where VS Code would read `$(name)` as an icon."""
    return inert_line(text).replace("$(", "$\u200b(")
