"""What a release offers, as plain data, and which differences from it break its users.

Each command, tool or route has an entry with up to four parts:

    takes   each argument, with the forms that it accepts    may grow
    needs   the arguments that can't be left out             may shrink
    gives   each field of the reply, with its types          may gain fields
    does    what was seen to happen, such as an exit status  must stay
"""

import re
from collections import defaultdict

ANY_VALUE = "any"
NO_VALUE = "flag"

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


class Surface:
    def __init__(self):
        self.entries = defaultdict(dict)

    def offers(self, name):
        self.entries.setdefault(name, {})

    def takes(self, name, argument, forms):
        self._add(name, "takes", argument, forms)

    def needs(self, name, argument):
        self.entries[name]["needs"] = sorted({*self.entries[name].get("needs", ()), argument})

    def gives(self, name, reply):
        self.offers(name)
        for path, kind in fields(reply):
            self._add(name, "gives", path, [kind])
        return reply

    def does(self, name, what, value):
        self.entries[name].setdefault("does", {})[what] = value

    def _add(self, name, part, key, words):
        known = self.entries[name].setdefault(part, {})
        known[key] = " ".join(sorted({*known.get(key, "").split(), *words}))


def fields(value, path=""):
    """Each path in a JSON value with its type, such as `decisions[].status` and `string`."""
    if path:
        yield path, _TYPES.get(type(value), "null")
    if isinstance(value, dict):
        for name, each in value.items():
            yield from fields(each, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for each in value:
            yield from fields(each, f"{path}[]")


def breaks(frozen, present):
    """One sentence for each thing that worked with the frozen surface and doesn't with the present one."""
    found = [f"{name} is gone" for name in frozen if name not in present]
    for name in sorted(frozen.keys() & present.keys()):
        for compare in (_narrowed, _newly_needed, _lost_fields, _changed_behaviour):
            found += [f"{name}: {each}" for each in compare(frozen[name], present[name])]
    return found


def _narrowed(old, new):
    for argument, forms in old.get("takes", {}).items():
        if argument not in new.get("takes", {}):
            yield f"no longer takes {argument}"
            continue
        accepted = set(new["takes"][argument].split())
        lost = set(forms.split()) - accepted
        for form in sorted(lost & {NO_VALUE} if ANY_VALUE in accepted else lost):
            yield f"{argument} no longer accepts {form}"


def _newly_needed(old, new):
    for argument in new.get("needs", ()):
        holder = re.sub(r"(^|\.)[^.]*$", "", argument)
        # What a new, optional object needs inside it is nothing to those who never send one.
        if argument not in old.get("needs", ()) and (not holder or holder in old.get("takes", {})):
            yield f"now needs {argument}"


def _lost_fields(old, new):
    for path, types in old.get("gives", {}).items():
        now = new.get("gives", {}).get(path)
        if now is None:
            yield f"no longer gives {path}"
        # A field that was only ever seen as null has no known type, and one that stops being null harms nobody.
        elif types != "null" and now not in (types, " ".join(each for each in types.split() if each != "null")):
            yield f"{path} was {types}, and is {now}"


def _changed_behaviour(old, new):
    for what, value in old.get("does", {}).items():
        if (now := new.get("does", {}).get(what)) != value:
            yield f"{what} was {value!r}, and is {now!r}"
