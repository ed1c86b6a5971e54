import pytest

from bicameral.server.workspace.errors import EXPECTED_ERRORS
from bicameral.server.workspace.search.locating import (
    extract_symbols,
    get_neighbors,
    locate,
    search_code,
    validate_symbols,
)


def id_of(workspace, name):
    return validate_symbols(workspace, [name])[0]["symbol_id"]


def edges_of(workspace, name):
    edges = get_neighbors(workspace, id_of(workspace, name))
    return {f"{edge['direction']} {edge['edge_type']} {edge['file_path']}:{edge['symbol_name']}" for edge in edges}


def test_locate_follows_the_work_tree_and_honours_gitignore(shop, workspace):
    assert locate(workspace, "lock the account")[0]["lines"] == [7, 12]
    shop.write(
        {".gitignore": "build/\n", "build/a.py": "def ship_parcel(): pass\n", "b.py": "def ship_parcel(): pass\n"}
    )
    assert [each["file_path"] for each in locate(workspace, "parcel") if each["symbol"] == "ship_parcel"] == ["b.py"]
    assert ".bicameral" not in shop.git("status", "--short")


@pytest.mark.parametrize(
    "candidate", ["allowLogin", "alow_login", "allow login", "login.allow_login()", "Auth.allow_login"]
)
def test_a_near_name_is_matched(workspace, candidate):
    first = validate_symbols(workspace, [candidate])[0]
    assert (first["original_candidate"], first["matched_symbol"]) == (candidate, "allow_login")


def test_only_an_exact_name_scores_100(workspace):
    results = validate_symbols(workspace, ["sign_in", "signIn", "teleport", ""])
    assert [(each["original_candidate"], each["match_score"]) for each in results] == [("sign_in", 100), ("signIn", 99)]


def test_calls_and_imports_resolve_through_aliases_and_skip_comments(workspace):
    assert edges_of(workspace, "allow_login") == {
        "outgoing call shop/audit.py:record",
        "outgoing import shop/audit.py:record",
        "incoming call shop/views.py:sign_in",
        "incoming import shop/views.py:sign_in",
        "incoming call tests/test_login.py:test_account_is_locked_after_failed_attempts",
        "incoming import tests/test_login.py:test_account_is_locked_after_failed_attempts",
    }
    assert "incoming call shop/login.py:allow_login" in edges_of(workspace, "shop/audit.py:record")
    assert edges_of(workspace, "shop/other.py:record") == set()


def test_methods_resolve_through_base_classes(workspace):
    assert edges_of(workspace, "LoginPolicy.check") == {
        "outgoing call shop/base.py:Policy.is_enabled",
        "outgoing call shop/login.py:LoginPolicy.explain",
    }
    assert "incoming inheritance shop/login.py:LoginPolicy" in edges_of(workspace, "Policy")
    assert edges_of(workspace, "Bag.get") == set()


def test_typescript_edges(workspace):
    assert edges_of(workspace, "Receipt") == {
        "outgoing inheritance web/base.ts:Base",
        "outgoing import web/base.ts:Base",
        "incoming call web/refunds.ts:issueRefund",
    }


def test_a_name_from_an_outside_package_gives_no_edge(shop, workspace):
    shop.write({"shop/tape.py": "from vcr import record\n\n\ndef replay():\n    record()\n"})
    assert edges_of(workspace, "replay") == set()


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": "const { charge } = require('./b')\nfunction pay() { charge() }", "b.js": "function charge() {}"},
        {"a.go": "package p\nfunc pay() { charge() }\n", "b.go": "package p\nfunc charge() {}\n"},
        {"a.go": "package p\nfunc (c *Card) pay() { c.charge() }\n", "b.go": "package p\nfunc (c *Card) charge() {}\n"},
        {
            "a.go": 'package p\nimport "x.org/m/bank"\nfunc pay() { bank.charge() }\n',
            "bank/b.go": "package bank\nfunc charge() {}\n",
        },
        {"A.java": "class A extends B { void pay() { charge(); } }", "B.java": "class B { void charge() {} }"},
        {"A.cs": "class A { void pay() { B.charge(); } }", "B.cs": "class B { static void charge() {} }"},
        {"a.rs": "use crate::b::charge;\nfn pay() { charge(); }", "b.rs": "pub fn charge() {}"},
        {
            "a.rb": "class A < B\n  def pay\n    charge 5\n  end\nend\n",
            "b.rb": "class B\n  def charge(n)\n  end\nend\n",
        },
        {"a.c": "void pay(void) { charge(); }", "b.c": "void charge(void) {}"},
        {"a.php": "<?php class A { function pay() { $this->charge(); } function charge() {} }"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_call_is_found_in_each_language(shop, workspace, files):
    shop.write(files)
    assert any(edge.startswith("outgoing call") and edge.endswith("charge") for edge in edges_of(workspace, "pay"))
    assert any(edge.startswith("incoming call") and edge.endswith("pay") for edge in edges_of(workspace, "charge"))


def test_seeds_are_fused_with_the_text(workspace):
    [plain] = search_code(workspace, "request", limit=1)
    assert plain["method"] == "bm25"
    results = search_code(workspace, "request", [id_of(workspace, "allow_login")])
    assert (results[0]["symbol_name"], results[0]["method"]) == ("sign_in", "bm25+graph")
    assert {each["symbol_name"]: each["method"] for each in results}["record"] == "graph"


def test_a_snippet_holds_the_name_and_the_matching_lines(workspace):
    snippet = search_code(workspace, "lock the account")[0]["snippet"]
    assert snippet.startswith("def allow_login(")
    assert 'note("locked", user)' in snippet


def test_extracted_symbols_have_the_ids_of_the_index(workspace):
    symbols = extract_symbols(workspace, "shop/base.py")
    assert [tuple(each.values())[:4] for each in symbols] == [
        ("Policy", "class", 1, 3),
        ("Policy.is_enabled", "method", 2, 3),
    ]
    assert symbols[1]["symbol_id"] == id_of(workspace, "is_enabled")


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        (locate, [" "], "nothing to search for"),
        (locate, ["login", 0], "from 1 to"),
        (get_neighbors, [10**30], "validate_symbols"),
        (search_code, ["login", [7]], "id 7"),
        (validate_symbols, [["a"] * 201], "at most 200"),
        (extract_symbols, ["shop/logn.py"], "shop/login.py"),
        (extract_symbols, ["../other.py"], "outside the repository"),
    ],
)
def test_bad_input_names_its_cause(workspace, call, arguments, message):
    with pytest.raises(EXPECTED_ERRORS, match=message):
        call(workspace, *arguments)
