"""The calls that are found in JavaScript, TypeScript and TSX. The code is invented."""

import pytest

from tests.languages.called import called
from tests.languages.listed_calls import ask_while_typing, wrappers_in

LIBRARY = {
    "tax.ts": """
        export function rate(a: string): number;
        export function rate(a: number): number;
        export function rate(a: unknown) { return 1 }
        export const round = (n: number) => n;
        export default function () {}
        export namespace Vat { export function due() {} }
    """,
    "cart.ts": """
        export interface Store { load(): Promise<Cart> }
        export type Props = { cart: Cart; onDone: () => void };
        export class Base { constructor() {} save() {} name() {} static make(): Cart { return null! } }
        export class Cart extends Base { name() {} get total() { return 1 } get base(): Base { return this } }
        export class Plain { go = () => {} }
        export abstract class Shape { abstract area(): number }
        export const shared = new Cart();
        export const api = { get() {}, users: { list: () => [] } };
    """,
    "index.ts": 'export * from "react"; export * from "./cart"; export { rate as levy } from "./tax";',
    "price.tsx": """
        import { memo, Component } from "react";
        function Price() { return null }
        export default memo(Price);
        export const Badge = memo(() => null);
        export class Old extends Component { render() { return null } }
    """,
}
HEAD = """
import fee, { rate, round as rounded, Vat } from "./tax";
import * as tax from "./tax";
import { levy, Cart, Base, Plain, Shape, Store, Props, shared, api } from "./index";
import Price, { Badge, Old } from "./price";
import { useState } from "react";
import { inject } from "@angular/core";
import { Repository } from "typeorm";
import fs from "node:fs";
function sql() {}
function div() {}
class Page extends Cart {
  private injected = inject(Cart);
  private built; private given: Cart;
  constructor(private readonly carts: Cart[], public store: Store, private rows: Repository<Cart>, given) {
    super(); this.built = new Plain(); this.given = given; this.name = this.name.bind(this);
  }
  #own() {}
  async run<T>(cart: Cart | null, { cart: inner, onDone }: Props, shape: Shape, loose, some: T) {
"""


def name(receiver):
    return f"({receiver}).name -> cart.ts:Cart.name"


TYPED = {
    "rate(1); rounded(1); fee(); levy(1)": [
        "rate -> tax.ts:rate",
        "rounded -> tax.ts:round",
        "fee -> tax.ts:default",
        "levy -> tax.ts:rate",
    ],
    "tax.rate(1); Vat.due()": ["tax.rate -> tax.ts:rate", "Vat.due -> tax.ts:Vat.due"],
    "this.#own(); this.save()": ["(this).#own -> Page.#own", "(this).save -> cart.ts:Base.save"],
    "this.name(); super.name()": [name("this"), name("super")],
    "new Cart().name(); new Plain()": ["Cart -> cart.ts:Base.constructor", name("new Cart()")],
    "Cart.make().name()": ["Cart.make -> cart.ts:Base.make", name("Cart.make()")],
    "cart?.name(); inner.name(); shared.name()": [name("cart"), name("inner"), name("shared")],
    "this.injected.name(); this.given.name()": [name("this.injected"), name("this.given")],
    "this.built.go()": ["(this.built).go -> cart.ts:Plain.go"],
    "for (const a of this.carts) a.name(); this.carts.map(b => b.name())": [name("a"), name("b")],
    "const got = await this.store.load(); got.name()": ["(this.store).load -> ?", name("got")],
    "(loose as Cart).name()": [name("(loose as Cart)")],
    'let a: Props["cart"], b: InstanceType<typeof Cart>; a.name(); b.name()': [name("a"), name("b")],
    "cart.total + cart.base.name()": [
        "(cart).total -> cart.ts:Cart.total",
        "(cart).base -> cart.ts:Cart.base",
        "(cart.base).name -> cart.ts:Base.name",
    ],
    "api.get(); api.users.list()": ["(api).get -> cart.ts:api.get", "(api.users).list -> cart.ts:api.users.list"],
    "rate.call(null); sql.apply(null); sql.bind(this)": ["rate -> tax.ts:rate", "sql -> sql", "sql -> sql"],
    "sql`a`; loose.map(sql); return { sql }": ["sql -> sql", "sql -> sql", " -> sql"],
    "const f = sql; f()": ["sql -> sql"],
    'const { rate: r } = await import("./tax"); r(1)': ["r -> tax.ts:rate"],
    "return <div><Price>a</Price><Badge on={sql} /><Old /></div>": [
        "Price -> price.tsx:Price",
        "Price -> price.tsx:Price",
        "Badge -> price.tsx:Badge",
        "sql -> sql",
        "Old -> price.tsx:Old.render",
    ],
    "shape.area(); loose.name(); some.name()": ["(shape).area -> ?", "(loose).name -> ?", "(some).name -> ?"],
    "onDone(); missing()": ["onDone -> ?", "missing -> ?"],
    "(await this.rows.findOne()).name()": ["((await this.rows.findOne())).name -> ?"],
    "loose.map(sql => sql())": ["sql -> ?"],
    "{ const sql = 1 } sql()": ["sql -> sql"],
    "if (loose) { var sql = loose } sql()": ["sql -> ?"],
    "const sql = () => {}; sql(); function rate() {} rate(); this.run()": [],
    'fs.readFileSync("a").toJSON(); console.log(JSON.parse("1")); new Map().get(1); loose.trim()': [],
    "const [on, setOn] = useState(loose); setOn(typeof sql, sql.length, loose instanceof Cart)": [],
}


@pytest.mark.parametrize("body", TYPED)
def test_typescript(body):
    assert called({"page.tsx": f"{HEAD}{body}\n}}}}", **LIBRARY}, "Page.run") == TYPED[body]


def test_a_constructor_calls_its_base():
    calls = called({"page.tsx": f"{HEAD}}}}}", **LIBRARY}, "Page.constructor")
    assert calls == ["super -> cart.ts:Base.constructor", name("this")]


def test_lines_know_the_function_around_them():
    texts = {"page.tsx": f"{HEAD}const c = new Cart(); const sql = () => 1;\nc.name(); sql()\n}}}}", **LIBRARY}
    assert called(texts, "Page.run", "c.name(); sql()") == [name("c"), "sql -> Page.run.sql"]


@pytest.mark.parametrize(
    ("module", "call", "target"),
    [
        ("exports.a = function () {}", "lib.a", "a"),
        ("module.exports.a = () => {}", "lib.a", "a"),
        ("exports.b = exports.a = a; function a() {}", "lib.a", "a"),
        ("function b() {} module.exports = { a: b }", "lib.a", "b"),
        ("function a() {} Object.assign(exports, { a })", "lib.a", "a"),
        ("var app = exports = module.exports = {}; app.a = function () {}", "lib.a", "app.a"),
        ("var app = exports; app.a = function () {}", "lib.a", "app.a"),
        ("var res = Object.create(null); module.exports = res; res.a = function a() {}", "lib.a", "res.a"),
        ("module.exports = function () {}", "lib", "default"),
        ("exports = module.exports = make; function make() {}", "lib", "make"),
    ],
)
def test_commonjs(module, call, target):
    texts = {"main.js": f'const lib = require("./again"); function run() {{ {call}() }}', "lib.js": module}
    texts["again.js"] = 'module.exports = require("./lib")'
    assert called(texts, "run") == [f"{call} -> lib.js:{target}"]


@pytest.mark.parametrize(
    "inheritance",
    [
        "util.inherits(B, A)",
        "B.prototype = Object.create(A.prototype)",
        "B.prototype = new A()",
        "Object.setPrototypeOf(B.prototype, A.prototype)",
    ],
)
def test_prototypes(inheritance):
    text = f"""
        function A() {{}}
        A.prototype.one = function () {{}};
        A.prototype.two = function () {{}};
        function B() {{ this.a = new A(); this.two() }}
        {inheritance};
        B.prototype.two = function () {{}};
        B.prototype.run = function () {{
          var self = this;
          later(function () {{ self.one(); this.one() }});
          (function () {{ this.two() }}).call(this);
          this.a.two();
        }};
    """
    assert called({"a.js": text}, "B") == ["A -> A", "(this).two -> B.two"]
    assert called({"a.js": text}, "B.run") == [
        "later -> ?",
        "(self).one -> A.one",
        "(this).one -> ?",
        "(this).two -> B.two",
        "(this.a).two -> A.two",
    ]


def test_this_in_an_object():
    text = "const base = { a() {}, b() {} };\nconst o = { ...base, b() {}, run: function () { this.a(); this.b() } }"
    assert called({"a.js": text}, "o.run") == ["(this).a -> base.a", "(this).b -> o.b"]


def test_another_functions_body_says_nothing():
    text = "class A { m() {} }\nlet a;\nfunction make() { a = new A(); return a }\nfunction run() { a.m(); make().m() }"
    assert called({"a.js": text}, "run") == ["(a).m -> ?", "make -> make", "(make()).m -> ?"]


def test_circles_and_long_chains_end():
    text = 'import { x } from "./b"; export * from "./b"; class A extends B {} class B extends A {} type C = C;'
    text += "const p = q, q = p; function run(a: A, c: C) { x(); a.m(); c.m(); p(); new A() }"
    text += "function long(a) { a" + ".m()" * 3000 + "; " + "f(" * 1000 + ")" * 1000 + " }"
    texts = {"a.ts": text, "b.ts": 'export * from "./a"'}
    assert called(texts, "run") == ["x -> ?", "(a).m -> ?", "(c).m -> ?", "p -> ?"]
    assert all(call.endswith("?") for call in called(texts, "long"))


def test_half_typed_code():
    ask_while_typing("page.tsx", HEAD[HEAD.index("class Page") :].replace("  ", "") + ";\n".join(list(TYPED)[9:12]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("function f(n) { /* why */ return g(n + 1) }", True),
        ("const f = async (n) => await this.store.g({ n })", True),
        ("a.f = function (n) { g.apply(this, arguments); }", True),
        ("class A { f(n) { return new B(n) as C } }", True),
        ("export default function (n) { return g(n) }", True),
        ("function f(n) { return g(h(n)) }", False),
        ("function f(n) { return g().h() }", False),
        ("function f(n) { g(() => n) }", False),
        ("function f(n) { g(); h() }", False),
        ("const f = debounce(() => g())", False),
        ("function f() {}", False),
    ],
)
def test_wrappers(text, expected):
    assert bool(wrappers_in("a.ts", text)) is expected
