"""Which functions Python code calls. The sample code is invented."""

from textwrap import dedent, indent

import pytest

from tests.fingerprints.memory import MemoryFiles

SHOP = {
    "shop/__init__.py": "from . import net\nfrom .net import is_public as allowed\nfrom .tax import *\n",
    "shop/net.py": "def is_public(host): return host\ndef audited(f): return f\n",
    "shop/tax.py": """
        from typing import overload
        @overload
        def rate(x: int) -> int: ...
        @overload
        def rate(x: str) -> str: ...
        def rate(x): return x
        """,
    "shop/sign.py": """
        import typing as t
        class Signer:
            def __init__(self): self.key = 1
            def sign(self): return 1
            def again(self) -> t.Self: return self
            @staticmethod
            def make() -> "Signer": return Signer()
            @property
            def size(self) -> int: return 1
            def __enter__(self): return self
        class Strict(Signer):
            def sign(self): return 2
        class Bare:
            def run(self): raise NotImplementedError
        class Left(Signer): pass
        class Both(Left, Strict): pass
        MaybeSigner = t.Union["Signer", None]
        default = Signer()
        def untyped(): return Signer()
        """,
}
CALLER = """\
import os, shop, shop.net
from typing import Optional, cast
from shop import allowed, net, rate
from shop.sign import *
class Caller(Strict):
    shared = Signer()
    declared: "Optional[Strict]"
    def __init__(self, given: Signer, other=None):
        self.given = given
        self.built = other or Strict()
    def elsewhere(self):
        self.late = Signer()
"""


def calls(texts, name, path="shop/caller.py"):
    files = MemoryFiles({path: dedent(text) for path, text in texts.items()})
    code = files.code(path)
    [symbol] = code.symbols_named(name)
    return [
        code.data[call.start_byte : call.end_byte].decode()
        + ">"
        + ("+".join(target.symbol.name for target in call.targets) or f"?{call.receiver}")
        for call in code.language.calls(files, code, symbol.start_byte, symbol.end_byte)
    ]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("def f(self): allowed(1); net.is_public(2)", "allowed>is_public net.is_public>is_public"),
        ("def f(self): shop.net.is_public(1)", "shop.net.is_public>is_public"),
        ("def f(self): sorted([], key=rate)", "rate>rate"),
        ("def f(self):\n from shop.net import is_public as p\n p(1)", "p>is_public"),
        ("@net.audited\ndef f(self): pass", "net.audited>audited"),
        ("def f(self): self.sign(); super().sign(); self.size", "sign>Strict.sign sign>Strict.sign size>Signer.size"),
        ("@classmethod\ndef f(cls): cls(1).sign()", "(>Caller.__init__ sign>Strict.sign"),
        ("def f(self): Signer.make().sign()", "Signer.make>Signer.make sign>Signer.sign"),
        ("def f(self, s: Strict): s.again().sign()", "again>Signer.again sign>Strict.sign"),
        ("def f(self): Strict(); Strict.make()", "(>Signer.__init__ make>Signer.make"),
        ("def f(self):\n g = rate\n g(1)", "rate>rate (>rate"),
        ("def f(self, s: Both): s.sign()", "sign>Strict.sign"),
        ("def f(self): self.shared.sign(); self.declared.sign()", "sign>Signer.sign sign>Strict.sign"),
        ("def f(self): self.given.sign(); self.built.sign()", "sign>Signer.sign sign>Strict.sign"),
        ("def f(self): default.sign()", "sign>Signer.sign"),
        ("def f(self, a: MaybeSigner, b: 'Strict | None'): a.sign(); b.sign()", "sign>Signer.sign sign>Strict.sign"),
        ("def f(self):\n with Signer() as s: s.sign()", "Signer>Signer.__init__+Signer.__enter__ sign>Signer.sign"),
        ("def f(self, all: list[Signer]): [s.sign() for s in all]", "sign>Signer.sign"),
        ("def f(self, by: dict[str, Signer]):\n for s in by.values(): s.sign()", "sign>Signer.sign"),
        ("def f(self, x): cast(Signer, x).sign()", "sign>Signer.sign"),
        ("def f(self):\n s = default\n s = self.declared\n s.sign()", "sign>Strict.sign"),
        ("def f(self, x):\n s = default\n if x: s = self.declared\n s.sign()", "sign>Signer.sign+Strict.sign"),
        ("def f(self):\n self.new = default\n self.new.sign()", "sign>Signer.sign"),
        # These couldn't be followed. Another function's body says nothing.
        ("def f(self, x): x.sign(); self.late.sign()", "sign>?x sign>?self.late"),
        ("def f(self): untyped().sign()", "untyped>untyped sign>?untyped()"),
        ("def f(self): Bare().run()", "run>?Bare()"),
        ("def f(self, rate): rate(1)", "rate>?"),
        ("def f(self, x): [rate() for rate in x]; lambda allowed: allowed()", "rate>? allowed>?"),
        # These leave the repository, or stay in the function.
        ("def f(self, s: str): os.path.join(s).strip(); s.split()[0].lower(); len([].copy())", ""),
        ("def f(self, x):\n def rate(): pass\n rate(); self.f(x); isinstance(x, Signer); dict(allowed=1)", ""),
    ],
)
def test_calls(method, expected):
    assert calls({**SHOP, "shop/caller.py": CALLER + indent(method, "    ") + "\n"}, "Caller.f") == expected.split()


def test_the_target_is_the_implementation_of_overloads():
    files = MemoryFiles({**{path: dedent(text) for path, text in SHOP.items()}, "a.py": "import shop\nshop.rate(1)\n"})
    code = files.code("a.py")
    [call] = code.language.calls(files, code, 0, len(code.data))
    [(file, symbol)] = call.targets
    assert file.data[symbol.start_byte : symbol.end_byte] == b"def rate(x): return x"


def test_a_constructor_is_every_method_that_builds_the_object():
    text = "class A:\n def __new__(cls): pass\n def __post_init__(self): pass\ndef f(): A()\n"
    assert calls({"a.py": text}, "f", "a.py") == ["A>A.__new__+A.__post_init__"]


def test_a_class_that_may_be_replaced_keeps_its_methods():
    text = "class A:\n def m(self): pass\n def f(self): self.m()\nif OLD:\n A = B\n"
    assert calls({"a.py": text}, "A.f", "a.py") == ["m>A.m"]


def test_an_abstract_property_couldnt_be_followed():
    text = "class A:\n @property\n def size(self): ...\n def f(self): return self.size\n"
    assert calls({"a.py": text}, "A.f", "a.py") == ["size>?self"]


def test_cycles_and_long_chains_end():
    texts = {
        "a.py": "from b import g\nclass A(B): pass\nclass B(A): pass\nx = y\ny = x\ndef f(): g(); A().m(); x.m()\n",
        "b.py": "from a import g\n",
        "c.py": "class Q:\n def n(self) -> 'Q': return self\ndef f(q: Q): q" + ".n()" * 300 + "\n",
    }
    assert calls(texts, "f", "a.py") == ["g>?", "m>?A()", "m>?x"]
    assert calls(texts, "f", "c.py") == ["n>Q.n"] * 300


def test_half_typed_code_raises_nothing():
    text = (
        CALLER + "    def f(self, a: list[Signer]):\n        with Signer() as s:\n            s.sign(*[x for x in a])\n"
    )
    shop = {path: dedent(text) for path, text in SHOP.items()}
    for end in range(len(text)):
        files = MemoryFiles({**shop, "shop/caller.py": text[:end]})
        code = files.code("shop/caller.py")
        assert all(call.end_byte <= end for call in code.language.calls(files, code, 0, end))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return self.cap(2 ** x)", True),
        ("'Doc.'\n # why\n await g(x)", True),
        ("return super().f(x)", True),
        ("return g(h(x))", False),
        ("return g(x).strip()", False),
        ("return g(x) + 1", False),
        ("g(x)\n g(x)", False),
        ("return", False),
    ],
)
def test_wrappers(body, expected):
    code = MemoryFiles({"a.py": f"async def f(self, x):\n {body}\n"}).code("a.py")
    assert code.language.is_wrapper(code, code.symbols[0]) is expected


@pytest.mark.parametrize(
    ("definition", "is_listed"),
    [
        ("class Order(BaseModel):\n    count: int = Field(le=5)\n", True),
        ("class Base(BaseModel):\n    count: int\nclass Order(Base): pass\n", True),
        ("class Order(Exception): pass\n", False),
        ("class Order(Enum):\n    ONE: int = 1\n", False),
    ],
)
def test_building_a_class_from_its_fields_could_not_be_followed(definition, is_listed):
    imports = "from enum import Enum\nfrom pydantic import BaseModel, Field\n"
    files = MemoryFiles({"shop.py": f"{imports}{definition}def place(count):\n    return Order(count)\n"})
    code = files.code("shop.py")
    [place] = code.symbols_named("place")
    found = code.language.calls(files, code, place.start_byte, place.end_byte)
    listed = [(code.data[call.start_byte : call.end_byte], call.targets) for call in found]
    assert listed == ([(b"Order", ())] if is_listed else [])
