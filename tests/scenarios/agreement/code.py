"""Invented code, held as a model that is written out as files, so that what each edit means is known."""

from dataclasses import dataclass, field


@dataclass
class Constant:
    name: str
    path: str
    value: int
    remark: str = ""

    @property
    def cause(self):
        return f"{self.path}:{self.name}"


@dataclass
class Function:
    name: str
    path: str | None  # None once it is deleted
    body: str
    number: int
    constant: str | None = None  # a key of `Code.constants`
    local: str = "found"
    remark: str = ""


def _constants():
    return {
        "logins": Constant("LIMIT", "shop/login_limits.py", 5),
        "uploads": Constant("LIMIT", "shop/upload_limits.py", 5),
        "fees": Constant("FEE", "shop/rates.py", 2),
    }


def _functions():
    """In each body, `@` stands for the constant."""
    functions = [
        Function("allow_login", "shop/login.py", "len(item.failed_logins) < @", 11, "logins"),
        Function("warn_of_lock", "shop/login.py", "item.tries_today + 1 == @", 12, "logins"),
        Function("allow_upload", "shop/upload.py", "item.size_in_megabytes <= @", 13, "uploads"),
        Function("charge", "shop/checkout.py", "item.total * @ / 100", 14, "fees"),
        Function("can_refund", "shop/checkout.py", "item.delivered.days_ago() <= 30", 15),
        Function("greet", "shop/welcome.py", "'hello ' + item.first_name.title()", 16),
    ]
    return {each.name: each for each in functions}


@dataclass
class Code:
    """The keys stay the same through renames."""

    constants: dict[str, Constant] = field(default_factory=_constants)
    functions: dict[str, Function] = field(default_factory=_functions)

    def meaning(self, key):
        """What a verdict on this function is about. Harmless edits leave it alone."""
        function = self.functions[key]
        constant = self.constants.get(function.constant)
        return function.path and (function.number, constant and constant.value)

    def present(self):
        return [key for key, each in self.functions.items() if each.path]

    def fits(self, function, path):
        """One file can't import both constants that are named LIMIT."""
        read = {each.constant for each in self.functions.values() if each.path == path}
        return not {"logins", "uploads"} <= read | {function.constant}

    def files(self):
        files = {each.path: f"{each.remark}{each.name} = {each.value}\n" for each in self.constants.values()}
        for path in sorted({each.path for each in self.functions.values() if each.path}):
            functions = [each for each in self.functions.values() if each.path == path]
            read = [self.constants[key] for key in sorted({each.constant for each in functions if each.constant})]
            imports = [f"from {each.path.removesuffix('.py').replace('/', '.')} import {each.name}\n" for each in read]
            files[path] = "\n\n".join(filter(None, ["".join(imports), *map(self._text, functions)]))
        return files

    def _text(self, function):
        body = function.body.replace("@", self.constants[function.constant].name if function.constant else "")
        return (
            f"def {function.name}(item):\n{function.remark}"
            f"    {function.local} = {body}\n"
            f"    return item.answer({function.local}, {function.number})\n"
        )
