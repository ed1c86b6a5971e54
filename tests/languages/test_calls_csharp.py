"""Which functions C# code calls. The code is invented."""

import pytest

from tests.languages.listed_calls import ask_while_typing, calls_in, wrappers_in

SHOP = {
    "Shop/Order.cs": """
        namespace Shop;
        public partial class Order : Entity {
            public Order(int id = 0) {}
            public int Id { get; set; }
            public int Size { get => 1; set { } }
            public Order this[int index] => this;
            public override int Total() => 1;
            public async Task<Order> LoadAsync() { return this; }
            public void Log(string text) {}
            public void Log(int code, bool isLoud = false) {}
            public void Log(params Order[] others) {}
        }""",
    "Shop/Order.Tax.cs": "namespace Shop; partial class Order { public int Tax() { return 2; } }",
    "Shop/Entity.cs": "namespace Shop; public class Entity { public virtual int Total() => 0; public void Save() {} }",
    "Shop/IStore.cs": "namespace Shop; interface IStore { Order Load(); }",
    "Shop/Disk.cs": "namespace Shop; class Disk(string path) : IStore { public Order Load() => null; }",
    "Net/Hosts.cs": """
        namespace Net {
            public static class Hosts {
                public static bool Allowed(string host) => true;
                public static string Bare(this string host) => host;
                public static T Get<T>() => default;
            }
        }""",
}
TOTAL = "Total -> Order.Total()"


def calls(body, members="", usings=""):
    text = f"{usings} namespace Shop; class Cart(Order first) {{ {members} async void Run(Order order) {{ {body} }} }}"
    return calls_in({"Shop/Cart.cs": text, **SHOP}, "Cart.Run")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("order.Total(); order.Save(); order.Tax();", [TOTAL, "Save -> Entity.Save()", "Tax -> Order.Tax()"]),
        ("first.Total(); order?.Total(); order!.Total();", [TOTAL] * 3),
        ("var made = new Order { Size = 1, Id = 2 };", ["Order -> Order.Order(int)", "Size -> Order.Size"]),
        ("Order made = new(1);", ["new -> Order.Order(int)"]),
        ("var size = order.Size + order.Id; var name = nameof(order.Size);", ["Size -> Order.Size"]),
        ("order[0].Total();", ["[ -> Order.this(int)", TOTAL]),
        (
            "var next = await order.LoadAsync().ConfigureAwait(false); next.Total();",
            ["LoadAsync -> Order.LoadAsync()", TOTAL],
        ),
        ('order.Log("a"); order.Log(1);', ["Log -> Order.Log(string)", "Log -> Order.Log(int, bool)"]),
        ("order.Log(order, order);", ["Log -> Order.Log(Order[])"]),
        ("Func<int> total = order.Total; total();", [TOTAL, "total ?"]),
        ("IStore store = null; store.Load().Total();", ["store.Load ?", TOTAL]),
        ('IStore store = new Disk("a"); store.Load();', ["Load -> Disk.Load()"]),
        ("object any = 1; if (any is Order it) it.Total(); (any as Order).Total();", [TOTAL] * 2),
        ("List<Order> all = null; all.Where(o => o.Total() > 1).First().Total(); all[0].Total();", [TOTAL] * 3),
        ("Dictionary<int, Order> all = null; foreach (var each in all) each.Value.Total();", [TOTAL]),
        ("Net.Hosts.Get<Order>().Total();", ["Net.Hosts.Get -> Hosts.Get<T>()", TOTAL]),
        ('Console.WriteLine(int.Parse("1".Trim())); int Inner() => 1; Inner();', []),
    ],
)
def test_calls_on_values_and_classes(body, expected):
    assert calls(body) == expected


def test_own_members():
    members = "readonly IStore disk = new Disk(null); int Limit => Id(); int Id() => 1; event Action Done;"
    assert calls("disk.Load(); Done += Id; var most = Limit;", members) == [
        "Load -> Disk.Load()",
        "Id -> Cart.Id()",
        "Limit -> Cart.Limit",
    ]


def test_usings():
    target = "Hosts.Allowed(string)"
    assert calls('Hosts.Allowed("a");', usings="using Net;") == [f"Hosts.Allowed -> {target}"]
    assert calls('Allowed("a");', usings="using static Net.Hosts;") == [f"Allowed -> {target}"]
    assert calls('H.Allowed("a");', usings="using H = Net.Hosts;") == [f"H.Allowed -> {target}"]


def test_an_extension_method_needs_its_using_and_its_type():
    assert calls('"a".Bare();', usings="using Net;") == ["Bare -> Hosts.Bare(this string)"]
    assert calls('"a".Bare();') == []
    assert calls("order.Bare();", usings="using Net;") == ["order.Bare ?"]


FAMILY = """
    class Base { public Base(int size) {} public virtual void Close() {} }
    class Box<T> : Base where T : Base {
        Box() : base(1) {}
        public override void Close() {
            T item = null; Flush(); base.Close(); item.Close();
            void Flush() { this.Close(); }
        }
    }"""


def test_bases_and_constraints():
    assert calls_in({"Box.cs": FAMILY}, "Box.Box") == ["base -> Base.Base(int)"]
    assert calls_in({"Box.cs": FAMILY}, "Box.Close") == ["Close -> Base.Close()"] * 2


def test_top_level_functions():
    text = "Start();\nvoid Start() { Check(); }\nbool Check() => true;\n"
    assert calls_in({"Program.cs": text}, "Start") == ["Check -> Check"]


def test_wrappers():
    text = """
        class A {
            A() : this(Clock.Now()) {}
            int Cost(int size) => Cost(size, Rates.Usual());
            async Task Send() { await queue.Add(1).ConfigureAwait(false); }
            int Size => Count();
            int Twice() => Cost(1) * 2;
            int Nested() => Cost(Twice());
            void Both() { Send(); Send(); }
        }"""
    assert wrappers_in("A.cs", text) == ["A.A()", "A.Cost(int)", "A.Send()", "A.Size"]


def test_half_typed_code():
    ask_while_typing("Box.cs", FAMILY)
