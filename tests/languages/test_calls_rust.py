"""Which functions Rust code calls. The code is invented."""

import pytest

from tests.languages.listed_calls import ask_while_typing, calls_in, wrappers_in

ORDER = """
    pub struct Order { pub line: Box<Line> }
    pub struct Line(pub u8);
    pub enum Event { Paid(Order), Sent { line: Line } }
    pub type Outcome<T> = Result<T, ()>;
    pub trait Store { fn load(&self) -> Order; fn warm(&self) { self.load(); self.cool(); } fn cool(&self) {} }
    impl Order {
        pub fn new() -> Self { Self::open().unwrap() }
        pub fn open() -> Outcome<Self> { todo!() }
        #[inline]
        pub fn total(&self) -> u8 { self.line.price() }
    }
    impl Line { pub fn price(&self) -> u8 { 1 } }
    impl Store for Line { fn load(&self) -> Order { todo!() } }"""
SHOP = {
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/lib.rs": "mod cart; mod order; mod tax; pub mod net; pub use net::allowed as permitted;",
    "src/order.rs": ORDER,
    "src/tax.rs": "impl crate::order::Order { pub fn tax(&self) {} } struct Line; impl Line { fn weight(&self) {} }",
    "src/net.rs": "pub fn allowed(host: &str) -> bool { true }",
}
TOTAL = "total -> Order.total"
PRICE = "price -> Line.price"


def calls(body, parameters=""):
    text = f"use crate::{{order::*, net}}; use std::fs; fn fee() {{}} fn run(order: &Order, {parameters}) {{ {body} }}"
    return calls_in({"src/cart.rs": text, **SHOP}, "run")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("fee(); self::fee(); run();", ["fee -> fee", "self::fee -> fee"]),
        ('net::allowed("a"); crate::permitted("a");', ["net::allowed -> allowed", "crate::permitted -> allowed"]),
        ("net::absent();", ["net::absent ?"]),
        ("let fee = || 1; fee();", []),
        ("let fee = order.line; fee();", ["fee ?"]),
        ("static USUAL: LazyLock<Line> = todo!(); USUAL.price();", [PRICE]),
        ("{ let fee = 1; } let fee = fee();", ["fee -> fee"]),
        ("order.total(); order.line.price(); order.tax();", [TOTAL, PRICE, "tax -> Order.tax"]),
        ("order.line.weight();", ["order.line.weight ?"]),
        ("let made = Arc::new(Order::new()); made.clone().total();", ["Order::new -> Order.new", TOTAL]),
        ("Order::open()?.total();", ["Order::open -> Order.open", TOTAL]),
        ("if let Ok(Order { line }) = Order::open() { line.price(); }", ["Order::open -> Order.open", PRICE]),
        ("Line(1).load().total(); Line(1).warm();", ["load -> Line.loadStore", TOTAL, "warm -> Store.warm"]),
        ('println!("{}", order.total()); assert!(vec![fee()].is_empty());', [TOTAL, "fee -> fee"]),
        ("select! { done = fee() => {} }", ["fee ?"]),
        ("spawn(fee, Order::total);", ["fee -> fee", "Order::total -> Order.total"]),
        ('fs::read("a")?.len(); String::new().trim(); drop(order); Some(1);', []),
    ],
)
def test_calls_on_values_and_paths(body, expected):
    assert calls(body) == expected


@pytest.mark.parametrize(
    ("parameter", "body", "expected"),
    [
        ("it: Box<dyn Store + Send>", "it.load().total(); it.warm();", ["it.load ?", TOTAL, "warm -> Store.warm"]),
        ("it: &[Order]", "for each in it { each.total(); } it.iter().any(|each| each.total());", [TOTAL] * 2),
        ("it: Arc<Mutex<Order>>", "it.lock().unwrap().total();", [TOTAL]),
        ("it: Event", "match it { Event::Paid(x) => x.total(), Event::Sent { line } => line.price() }", [TOTAL, PRICE]),
        ("(_, it): (Line, Order)", "it.total();", [TOTAL]),
    ],
)
def test_declared_types(parameter, body, expected):
    assert calls(body, parameter) == expected


def test_self():
    texts = {"src/order.rs": ORDER}
    assert calls_in(texts, "Order.new") == ["open -> Order.open"]
    assert calls_in(texts, "Order.total") == [PRICE]
    assert calls_in(texts, "Store.warm") == ["self.load ?", "cool -> Store.cool"]


def test_another_crate_of_the_workspace():
    texts = {"tool/src/main.rs": 'fn main() { shop::net::allowed("a"); }', **SHOP}
    assert calls_in(texts, "main") == ["shop::net::allowed -> allowed"]


def test_wrappers():
    text = """
        #[inline]
        fn size(asked: u8) -> u8 { within(asked - 1) }
        async fn open(path: &Path) -> Result<File> { Ok(open_with(path.as_ref()).await?) }
        fn twice() -> u8 { size(1) * 2 }
        fn nested() -> u8 { size(twice()) }
        fn some() -> Option<u8> { Some(1) }
        fn both() { twice(); twice(); }"""
    assert wrappers_in("a.rs", text) == ["size", "open"]


def test_cycles_and_long_chains_end():
    text = """
        type Loop = (Loop, Loop); trait T: T {} struct A; impl A { fn me(&self) -> Self { A } }
        fn run(a: A, b: Loop, c: &dyn T) { c.absent(); a%s; }"""
    assert calls_in({"a.rs": text % (".me()" * 1500)}, "run") == ["c.absent ?", *["me -> A.me"] * 1500]


def test_half_typed_code():
    ask_while_typing("src/order.rs", ORDER)
