"""The calls that are found in Go. The code is invented."""

import pytest

from tests.languages.called import called
from tests.languages.listed_calls import ask_while_typing, wrappers_in

TYPES = """package shop
import ("sync"; "io")
type Base struct{ sync.Mutex }
func (b *Base) Save() {}
func (b *Base) Name() {}
type Cart struct { *Base; items []*Item; byKey map[Key]Item; out io.Writer; store Store; done func() }
func (c *Cart) Name() {}
type Key string
func (k Key) Valid() bool { return true }
type Item struct{}
func (i Item) Price() int { return 1 }
type Row = Item
type Copy Item
type Store interface { Load() *Item }
type Set[T any] struct{}
func (s *Set[Item]) Any() (none Item) { return }
func First[T any](all []T) T { return all[0] }
func Open() (n, m int, c *Cart) { return }
func check() {}
var shared = &Cart{}
var hook = func() {}
const ( A Key = "a"; B )
"""


def repository(body):
    head = 'package shop\nimport ("fmt"; money "example.com/shop/tax")\n'
    return {
        "run.go": f"{head}func (c *Cart) Run(item Item, rest ...*Item) {{\n{body}\n}}\n",
        "t.go": TYPES,
        "tax/tax.go": "package tax\ntype Rate struct{}\nfunc New() *Rate { return nil }\nfunc (r *Rate) Apply() {}\n",
        "go.mod": "module example.com/shop\n",
    }


def price(receiver):
    return f"({receiver}).Price -> t.go:Item.Price"


CASES = {
    "check(); hook()": ["check -> t.go:check", "hook -> t.go:hook"],
    "money.New().Apply()": ["money.New -> tax/tax.go:New", "(money.New()).Apply -> tax/tax.go:Rate.Apply"],
    "var r money.Rate; r.Apply()": ["(r).Apply -> tax/tax.go:Rate.Apply"],
    "c.Save(); c.Name()": ["(c).Save -> t.go:Base.Save", "(c).Name -> t.go:Cart.Name"],
    "c.Base.Name()": ["(c.Base).Name -> t.go:Base.Name"],
    "item.Price(); rest[0].Price()": [price("item"), price("rest[0]")],
    "for _, each := range c.items { each.Price() }": [price("each")],
    "for key := range c.byKey { key.Valid() }": ["(key).Valid -> t.go:Key.Valid"],
    "a, b := new(Item), &Row{}; a.Price(); b.Price()": [price("a"), price("b")],
    "_, _, cart := Open(); cart.Name()": ["Open -> t.go:Open", "(cart).Name -> t.go:Cart.Name"],
    "shared.Name(); B.Valid()": ["(shared).Name -> t.go:Cart.Name", "(B).Valid -> t.go:Key.Valid"],
    'Key("k").Valid()': ['(Key("k")).Valid -> t.go:Key.Valid'],
    "switch v := any(c).(type) { case Item: v.Price(); case Key: v.Valid() }": [
        price("v"),
        "(v).Valid -> t.go:Key.Valid",
    ],
    "fmt.Println(check, item.Price, Item.Price)": [
        "check -> t.go:check",
        price("item"),
        "Item.Price -> t.go:Item.Price",
    ],
    "f := check; f()": ["check -> t.go:check"],
    "First[Item](nil); First(rest)": ["First -> t.go:First", "First -> t.go:First"],
    "c.store.Load().Price()": ["(c.store).Load -> ?", price("c.store.Load()")],
    "c.done(); missing()": ["(c).done -> ?", "missing -> ?"],
    "Copy{}.Price()": ["(Copy{}).Price -> ?"],
    "var s Set[Key]; s.Any().Price()": ["(s).Any -> t.go:Set.Any", "(s.Any()).Price -> ?"],
    "c.Lock(); c.out.Write(nil); fmt.Errorf(string(len(rest))).Error()": [],
    "check := func() {}; check(); func() {}()": [],
    "{ check := 1; _ = check }; check()": ["check -> t.go:check"],
    "_ = struct{ check int }{check: 1}; c.Run(item)": [],
}


@pytest.mark.parametrize("body", CASES)
def test_calls(body):
    assert called(repository(body), "Cart.Run") == CASES[body]


def test_lines_know_the_function_around_them():
    texts = repository("cart := &Cart{}\ncheck := func() {}\nOpen()\ncart.Name(); check()")
    assert called(texts, "Cart.Run", "cart.Name(); check()") == ["(cart).Name -> t.go:Cart.Name", "check -> ?"]


@pytest.mark.parametrize(
    ("path", "targets"),
    [
        ("run.go", "a_linux.go:lock a_windows.go:lock"),
        ("run_linux.go", "a_linux.go:lock"),
    ],
)
def test_each_build_has_its_own_function(path, targets):
    twins = dict.fromkeys(("a_linux.go", "a_windows.go", "a_test.go"), "package p\nfunc lock() {}\n")
    assert called({path: "package p\nfunc run() { lock() }\n", **twins}, "run") == [f"lock -> {targets}"]


def test_circles_and_long_chains_end():
    text = "package p\ntype A struct{ *B }\ntype B struct{ *A }\ntype C = C\nvar x, y = y, x\n"
    text += "func run(a A, c C) { a.M(); c.M(); x.M() }\nfunc long(a A) { a" + ".M()" * 3000 + " }\n"
    assert called({"a.go": text}, "run") == ["(a).M -> ?", "(c).M -> ?", "(x).M -> ?"]
    assert all(call.endswith("?") for call in called({"a.go": text}, "long"))


def test_half_typed_code():
    ask_while_typing("run.go", repository("\n".join(list(CASES)[6:16]))["run.go"])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return g(n + 1)", True),
        ("// why\nc.store.g(int64(len(n)))", True),
        ("return g(h(n))", False),
        ("return g().h()", False),
        ("return g(n), nil", False),
        ("g(func() {})", False),
        ("g(); h()", False),
        ("go g()", False),
        ("", False),
    ],
)
def test_wrappers(body, expected):
    assert bool(wrappers_in("a.go", f"package p\nfunc f(n int) int {{\n{body}\n}}\n")) is expected
