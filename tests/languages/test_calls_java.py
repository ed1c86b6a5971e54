"""Which functions Java code calls. The code is invented."""

import pytest

from tests.languages.listed_calls import ask_while_typing, calls_in, wrappers_in

SHOP = {
    "shop/Order.java": """
        package shop;
        public class Order extends Entity<Order> {
            public Order() {}
            public Order(int id) {}
            int total() { return 1; }
            Line first() { return null; }
            public static class Line { int price() { return 2; } }
        }""",
    "shop/Entity.java": "package shop; class Entity<T> { T copy() { return null; } int total() { return 0; } }",
    "shop/Store.java": "package shop; interface Store { Order load(); default void warm() { load(); } }",
    "shop/Disk.java": "package shop; class Disk implements Store { public Order load() { return null; } }",
    "shop/Range.java": "package shop; record Range(Order low, int size) { Range { } int end() { return 0; } }",
    "shop/Tier.java": "package shop; enum Tier { GOLD { int fee() { return 0; } }, TIN; int fee() { return 1; } }",
    "net/Hosts.java": """
        package net;
        public class Hosts {
            public static boolean allowed(String host) { return true; }
            public static <T> T checked(T value) { return value; }
        }""",
    "other/Order.java": "package other; public class Order { void ship() {} }",
}
TOTAL = "total -> Order.total()"


def calls(body, members="", imports=""):
    text = f"package shop; {imports} class Cart {{ {members} void run(Order order) {{ {body} }} }}"
    return calls_in({"shop/Cart.java": text, **SHOP}, "Cart.run")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("order.total();", [TOTAL]),
        (
            "order.copy().first().price();",
            ["copy -> Entity.copy()", "first -> Order.first()", "price -> Order.Line.price()"],
        ),
        ("var made = new Order(1); made.total();", ["Order -> Order.Order(int)", TOTAL]),
        ("new Disk();", []),
        ("Object any = null; ((Order) any).total(); if (any instanceof Order it) it.total();", [TOTAL, TOTAL]),
        ("Order[] all = {}; all[0].total(); for (var each : all) each.total();", [TOTAL, TOTAL]),
        ("net.Hosts.checked(order).total();", ["net.Hosts.checked -> Hosts.checked(T)", TOTAL]),
        ("other.Order far = null; far.ship();", ["ship -> Order.ship()"]),
        ("use(order::total, Order.Line::price);", ["use ?", TOTAL, "Order.Line::price -> Order.Line.price()"]),
        ("Supplier<Order> make = Order::new;", ["Order -> Order.Order() | Order.Order(int)"]),
        ("Store store = null; store.load().total(); store.warm();", ["store.load ?", TOTAL, "warm -> Store.warm()"]),
        ("Store store = new Disk(); store.load();", ["load -> Disk.load()"]),
        ("Store store = new Disk(); store = null; store.load();", ["store.load ?"]),
        ("new Range(order, 1).low().total();", ["Range -> Range.Range()", TOTAL]),
        ('Tier.GOLD.fee(); Tier.valueOf("").fee(); Tier.TIN.name();', ["fee -> Tier.GOLD.fee()", "fee -> Tier.fee()"]),
        ('"a".trim().length(); Math.max(1, 2); System.out.println(order); order.hashCode(); run(order);', []),
        ("Objects.requireNonNull(order).total(); Optional.of(order).map(each -> each.total());", [TOTAL, TOTAL]),
        ("Json.read(Order.class).total();", ["Json.read(Order.class).total ?"]),
        ("List<Order> all = null; all.get(0).total(); all.forEach(each -> each.total());", [TOTAL, TOTAL]),
        ("Map<String, Order> all = null; for (var each : all.entrySet()) each.getValue().total();", [TOTAL]),
        (
            "Set<Order> all = null; all.stream().map(Order::first).filter(line -> line.price() > 0);",
            ["Order::first -> Order.first()", "price -> Order.Line.price()"],
        ),
        (
            "new Order() { int total() { return super.total() + first().price(); } };",
            ["Order -> Order.Order()", TOTAL, "first -> Order.first()", "price -> Order.Line.price()"],
        ),
    ],
)
def test_calls_on_values_and_classes(body, expected):
    assert calls(body) == expected


def test_fields_have_their_declared_type_or_the_class_that_they_are_built_from():
    members = "@Inject Order last; final Store disk; Store any = new Disk(); Cart() { this.disk = new Disk(); }"
    body = "last.total(); this.disk.load(); any.load(); getLast().total();"
    assert calls(body, members) == [TOTAL, "load -> Disk.load()", "any.load ?", TOTAL]


def test_a_local_hides_a_field_only_in_its_scope():
    assert calls('{ String last = ""; last.total(); } last.total();', "Order last;") == [TOTAL]


@pytest.mark.parametrize("imported", ["net.Hosts.allowed", "net.Hosts.*"])
def test_static_imports(imported):
    assert calls('allowed("a");', imports=f"import static {imported};") == ["allowed -> Hosts.allowed(String)"]
    assert calls("max(1, 2);", imports="import static java.lang.Math.max;") == []


def test_an_import_wins_over_the_package():
    assert calls("order.ship();", imports="import other.Order;") == ["ship -> Order.ship()"]


@pytest.mark.parametrize(
    ("arguments", "signatures"),
    [
        ("", ["(String...)"]),
        ("1", ["(int)"]),
        ("1L", ["(double)"]),
        ('"a" + 1', ["(String)"]),
        ('"a", "b"', ["(String...)"]),
        ("order", ["(Entity<?>)"]),
        ("new Disk()", ["(Object)"]),
        ("order, Outside.any()", ["(Order, int)", "(Order, boolean)"]),
    ],
)
def test_overloads_are_narrowed_by_their_arguments(arguments, signatures):
    lists = "int a;double a;String a;String... a;Entity<?> a;Object a;Order a, int b;Order a, boolean b".split(";")
    members = " ".join(f"void log({parameters}) {{}}" for parameters in lists)
    assert calls(f"log({arguments});", members) == ["log -> " + " | ".join(f"Cart.log{each}" for each in signatures)]


def test_a_lambda_takes_its_types_from_the_interface_that_it_implements():
    members = "interface Check<T> { boolean passes(T item); } void require(Check<Order> check) {}"
    assert calls("require(each -> each.total() > 0);", members) == ["require -> Cart.require(Check<Order>)", TOTAL]


def test_an_overload_of_an_outside_base_is_not_taken_for_the_one_that_is_declared():
    members = "class Log extends Writer { void write(Order order) {} }"
    assert calls('Log log = null; log.write("a"); log.write(order);', members) == [
        "log.write ?",
        "write -> Cart.Log.write(Order)",
    ]


FAMILY = """
    class Base<T> { Base(int size) {} void take(T item) {} void close() {} }
    interface Named { default void name() {} }
    class Outer extends Base<String> implements Named {
        Outer() { this(1); }
        Outer(int size) { super(size); }
        void take(String item) {}
        void close() { super.close(); Named.super.name(); }
        class Inner { <N extends Named> void run(N named) { take(""); Outer.this.close(); named.name(); } }
    }"""


def test_this_super_and_outer_classes():
    texts = {"Outer.java": FAMILY}
    assert calls_in(texts, "Outer.Outer") == ["this -> Outer.Outer(int)"]
    assert calls_in(texts, "Outer.close") == ["close -> Base.close()", "Named.super.name -> Named.name()"]
    assert calls_in(texts, "Outer.Inner.run") == [
        "take -> Outer.take(String)",
        "close -> Outer.close()",
        "name -> Named.name()",
    ]


def test_wrappers():
    text = """
        class A {
            A() { this(Clock.system()); }
            int cost(int size) { /* the usual rate */ return cost(size, Rates.usual()); }
            void send(int size) { queue.add(size - 1); }
            int twice(int size) { return cost(size) * 2; }
            int nested(int size) { return cost(twice(size)); }
            void both() { send(1); send(2); }
            void later() { run(() -> 1); }
            abstract void none();
        }"""
    assert wrappers_in("A.java", text) == ["A.A()", "A.cost(int)", "A.send(int)"]


def test_cycles_and_long_chains_end():
    text = "class A<T extends T> extends B { A<A<T>> me() { return null; } void run() { %s; } } class B extends A {}"
    assert calls_in({"A.java": text % ("this" + ".me()" * 1500)}, "A.run") == ["me -> A.me()"] * 1500


def test_half_typed_code():
    ask_while_typing("Outer.java", FAMILY)
