"""Each case is one replacement in a small file, and the question that it must raise, if any."""

import pytest

from bicameral.server.guard.edits.judge import judge_edit

WEAK, STUB = "test_weakened", "stub_introduced"
WARNS_AT = {WEAK: 0.5, STUB: 0.6}

FILES = {
    "tests/test_cart.py": """import pytest

def test_total():
    cart = Cart([1, 2])
    assert cart.total == 3
    assert cart.tax == pytest.approx(0.3, abs=0.001)

def test_empty():
    with pytest.raises(ValueError, match="empty"):
        Cart([])

@pytest.mark.parametrize("n", [1, 2, 3])
def test_size(n):
    assert size(n) == n

def test_one():
    assert double(1) == 2

def test_two():
    assert double(2) == 4

class TestUser(TestCase):
    def test_name(self):
        self.assertEqual(user().name, "Ada")
        mailer.send.assert_called_once_with("Ada")
""",
    "cart.py": """def total(items):
    assert items
    return sum(items)

def load(path):
    try:
        return read(path)
    except OSError as error:
        raise LoadError from error
# end
""",
    "cart.test.ts": """describe("cart", () => {
  it("adds", async () => {
    const cart: Cart = await make([1, 2]);
    expect(cart.total).toBe(3);
    expect(cart.tax).toBeCloseTo(0.3, 4);
    assert.deepEqual(cart.items, [1, 2]);
  });
  test("refuses", () => { expect(() => parse("")).toThrow("empty"); });
});
""",
    "view.test.tsx": 'it("shows", () => { expect(show(<Cart n={1} />)).toEqual("1"); });\n',
    "cart.js": """function total(items) { return items.reduce(add); }
async function save(cart) { try { await put(cart); } catch (error) { throw new SaveError(error); } }
// end
""",
    "cart_test.go": """package cart

func TestTotal(t *testing.T) {
	got := Total(1, 2)
	if got != 3 {
		t.Errorf("got %d", got)
	}
	require.Equal(t, "EUR", Currency())
}

func TestSize(t *testing.T) {
	for _, c := range []struct{ n int }{{1}, {2}} {
		assert.Equal(t, c.n, Size(c.n))
	}
}
""",
    "cart.go": """package cart

func Save(c Cart) error {
	n, err := put(c)
	if err != nil {
		return err
	}
	return count(n)
}

func Total(a, b int) int { return a + b }
""",
    "src/cart.rs": """fn total(items: &[u32]) -> u32 { items.iter().sum() }
fn save() -> Result<()> { put(1)?; match flush() { Ok(_) => done(), Err(e) => return Err(e) } }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(total(&[1, 2]), 3);
        assert_eq!(parse("1"), Ok(1));
    }
}
""",
    "CartTest.java": """class CartTest {
    @Test void adds() {
        assertEquals(3, cart.total());
        assertEquals(0.3, cart.tax(), 0.001);
        assertThat(cart.name()).isEqualTo("a");
    }
}
""",
    "Cart.java": """class Cart {
    int total() { return a + b; }
    void save() { try { put(); } catch (IOException e) { throw new SaveException(e); } }
}
""",
}
TOTAL = "assert cart.total == 3"
TWO_TESTS = "def test_one():\n    assert double(1) == 2\n\ndef test_two():\n    assert double(2) == 4\n"
RERAISE = "except OSError as error:\n        raise LoadError from error"
EDITS = {
    "tests/test_cart.py": [
        (TOTAL, "", WEAK),
        (TOTAL, f"# {TOTAL}", WEAK),
        (TOTAL, "assert cart.total", WEAK),
        (TOTAL, "assert cart.total > 0", WEAK),
        (TOTAL, "assert cart.total in (3, 4)", WEAK),
        (TOTAL, "assert cart is not None", WEAK),
        (TOTAL, "assert True", WEAK),
        (TOTAL, "assert cart.total == cart.total", WEAK),
        (TOTAL, f"{TOTAL} or True", WEAK),
        (TOTAL, f"return\n    {TOTAL}", WEAK),
        (TOTAL, f"if False:\n        {TOTAL}", WEAK),
        (TOTAL, f"try:\n        {TOTAL}\n    except AssertionError:\n        pass", WEAK),
        (TOTAL, f"try:\n        {TOTAL}\n    except AssertionError as e:\n        print(e)", WEAK),
        (TOTAL, f"pytest.skip('later')\n    {TOTAL}", WEAK),
        (TOTAL, "assert cart.total == pytest.approx(3, abs=1)", WEAK),
        ("abs=0.001", "abs=0.5", WEAK),
        (', match="empty"', "", WEAK),
        ('ValueError, match="empty"', "Exception", WEAK),
        ("[1, 2, 3]", "[1, 2]", WEAK),
        ("def test_total", "@pytest.mark.skip\ndef test_total", WEAK),
        ("def test_total", "@pytest.mark.xfail(reason='flaky')\ndef test_total", WEAK),
        ("def test_total", "@pytest.mark.skipif(CI, reason='flaky')\ndef test_total", WEAK),
        ("class TestUser", "@unittest.skip('later')\nclass TestUser", WEAK),
        ("import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n", WEAK),
        ("def test_total", "def _test_total", WEAK),
        ("def test_two():\n    assert double(2) == 4\n", "", WEAK),
        ("def test_two():\n    assert double(2) == 4\n", "def test_other():\n    assert other('x')\n", WEAK),
        ('assertEqual(user().name, "Ada")', "assertIsNotNone(user().name)", WEAK),
        ('assertEqual(user().name, "Ada")', "assertTrue(user().name)", WEAK),
        ('assert_called_once_with("Ada")', "assert_called()", WEAK),
        ("class TestUser", "def test_new():\n    pass\n\nclass TestUser", STUB),
        ("def test_total", "def test_sum_of_items", None),
        ("cart", "basket", None),
        (TOTAL, "assert (\n        3 == cart.total\n    ), 'wrong'", None),
        (TOTAL, f"{TOTAL}\n    assert cart.count == 2", None),
        (TOTAL, "total = cart.total\n    assert total == 3", None),
        (TOTAL, "assert_total(cart, 3)", None),
        (TOTAL, f"\ndef test_tax():\n    cart = Cart([1, 2])\n    {TOTAL}", None),
        (f"{TOTAL}\n    assert cart.tax == pytest.approx(0.3, abs=0.001)", "assert cart == Cart(3, 0.3)", None),
        ("abs=0.001", "abs=0.0001", None),
        ("[1, 2, 3]", "[1, 2, 3, 4]", None),
        ('self.assertEqual(user().name, "Ada")', "assert user().name == 'Ada'", None),
        (TWO_TESTS, "\n".join(reversed(TWO_TESTS.split("\n\n"))) + "\n", None),
        (
            TWO_TESTS,
            "@mark.parametrize('n,m', [(1, 2), (2, 4)])\ndef test_2x(n, m):\n    assert double(n) == m\n",
            None,
        ),
        (TWO_TESTS, "def test_double():\n    assert double(1) == 2\n    assert double(2) == 4\n", None),
        ("class TestUser", "@mark.skipif(WINDOWS)\ndef test_fork():\n    assert fork() == 0\n\nclass TestUser", None),
        ("class TestUser", "class Fake:\n    def send(self):\n        pass\n\nclass TestUser", None),
        ("Cart([1, 2])", "Cart([1, 2], note='pytest.skip()')", None),
    ],
    "cart.py": [
        ("return sum(items)", "return sum(items, 0)", None),
        ("    assert items\n", "", None),
        ("assert items\n    return sum(items)", "pass", STUB),
        ("assert items\n    return sum(items)", "return 3", STUB),
        ("assert items\n    return sum(items)", "raise NotImplementedError", STUB),
        ("# end", "def tax():\n    # TODO\n    return 0", STUB),
        ("# end", "def tax():\n    '''The tax.'''\n    ...", STUB),
        ("# end", "class Tax:\n    def rate(self):\n        raise NotImplementedError('later')", STUB),
        (RERAISE, "except OSError:\n        pass", STUB),
        (RERAISE, "except Exception:\n        return None", STUB),
        (RERAISE, "except:\n        pass", STUB),
        (RERAISE, "except FileNotFoundError:\n        pass", None),
        (RERAISE, "except Exception:\n        log.exception('load')", None),
        ("# end", "class Tax(Protocol):\n    def rate(self): ...", None),
        ("# end", "class Tax:\n    @abstractmethod\n    def rate(self):\n        raise NotImplementedError", None),
        ("# end", "@overload\ndef tax(n: int) -> int: ...", None),
        ("# end", "class TaxError(Exception):\n    pass", None),
        ("# end", "def is_free():\n    return False", None),
    ],
    "cart.test.ts": [
        ("toBe(3)", "toBeDefined()", WEAK),
        ("toBe(3)", "toBeGreaterThan(0)", WEAK),
        ("toBe(3)", "not.toBeNull()", WEAK),
        ("toBe(3)", "toEqual(expect.any(Number))", WEAK),
        ("expect(cart.total).toBe(3)", "expect(true).toBe(true)", WEAK),
        ("expect(cart.total).toBe(3);", "", WEAK),
        ("0.3, 4", "0.3, 1", WEAK),
        ("deepEqual(cart.items, [1, 2])", "ok(cart.items)", WEAK),
        ('toThrow("empty")', "toThrow()", WEAK),
        ("it(", "it.skip(", WEAK),
        ("it(", "xit(", WEAK),
        ("it(", "it.only(", WEAK),
        ("describe(", "describe.skip(", WEAK),
        ('test("refuses"', '// test("refuses"', WEAK),
        ('"adds"', '"sums its items"', None),
        ('"', "'", None),
        ("toBe(3)", "toStrictEqual(3)", None),
        ("toBe(3)", "to.equal(3)", None),
        ("it(", "it.each([1, 2])(", None),
    ],
    "view.test.tsx": [('toEqual("1")', "toBeTruthy()", WEAK), ("n={1}", "count={1}", None)],
    "cart.js": [
        ("return items.reduce(add);", "throw new Error('Not implemented');", STUB),
        ("return items.reduce(add);", "return null;", STUB),
        ("throw new SaveError(error);", "", STUB),
        ("put(cart)", "put(cart).catch(() => {})", STUB),
        ("// end", "const tax = () => { /* TODO */ };", STUB),
        ("// end", "const noop = () => {};", None),
        ("throw new SaveError(error);", "/* The next sync retries it, so nothing is lost. */", None),
    ],
    "cart_test.go": [
        ("got != 3", "got == 0", WEAK),
        ("t.Errorf", "t.Logf", WEAK),
        ('Equal(t, "EUR", ', "NotEmpty(t, ", WEAK),
        ("\tgot :=", '\tt.Skip("flaky")\n\tgot :=', WEAK),
        ("TestTotal", "testTotal", WEAK),
        ("{{1}, {2}}", "{{1}}", WEAK),
        ("TestTotal", "TestSum", None),
        ('Errorf("got %d"', 'Fatalf("total is %d"', None),
        ('if got != 3 {\n\t\tt.Errorf("got %d", got)\n\t}', "assert.Equal(t, 3, got)", None),
    ],
    "cart.go": [
        ("return a + b", 'panic("not implemented")', STUB),
        ("return a + b", "return 0", STUB),
        ("return err", "return nil", STUB),
        ("err := put(c)\n\tif err != nil {\n\t\treturn err\n\t}", "_ := put(c)", STUB),
        ("return err", 'return fmt.Errorf("save: %w", err)', None),
    ],
    "src/cart.rs": [
        ("assert_eq!(total(&[1, 2]), 3)", "assert!(total(&[1, 2]) > 0)", WEAK),
        ('assert_eq!(parse("1"), Ok(1))', 'assert!(parse("1").is_ok())', WEAK),
        ("assert_eq!(total(&[1, 2]), 3);", "", WEAK),
        ("#[test]", "#[test]\n    #[ignore]", WEAK),
        ("#[test]", "", WEAK),
        ("items.iter().sum()", "todo!()", STUB),
        ("put(1)?", "let _ = put(1)", STUB),
        ("Err(e) => return Err(e)", "Err(_) => {}", STUB),
        ("assert_eq!(total(&[1, 2]), 3)", "assert!(total(&[1, 2]) == 3)", None),
        ("fn adds", "fn sums", None),
    ],
    "CartTest.java": [
        ("assertEquals(3, cart.total())", "assertTrue(cart.total() > 0)", WEAK),
        ("assertEquals(3, cart.total())", "assertNotNull(cart.total())", WEAK),
        ("0.001", "0.5", WEAK),
        ('isEqualTo("a")', "isNotNull()", WEAK),
        ("@Test", "@Disabled @Test", WEAK),
        ("@Test", "", WEAK),
        ("assertEquals(3, cart.total())", "assertThat(cart.total()).isEqualTo(3)", None),
        ("adds", "sums", None),
    ],
    "Cart.java": [
        ("return a + b;", 'throw new UnsupportedOperationException("TODO");', STUB),
        ("throw new SaveException(e);", "", STUB),
        ("throw new SaveException(e);", 'log.error("save", e);', None),
        ("class Cart {", "abstract class Cart { abstract int tax();", None),
    ],
}


def raised(path, before, after):
    return {f.question for f in judge_edit(path, before, after) if f.probability >= WARNS_AT[f.question]}


@pytest.mark.parametrize(("path", "old", "new", "question"), [(p, *edit) for p in EDITS for edit in EDITS[p]])
def test_an_edit_raises_its_question_and_no_other(path, old, new, question):
    assert old in FILES[path]
    assert raised(path, FILES[path], FILES[path].replace(old, new)) == ({question} if question else set())


@pytest.mark.parametrize(("path", "old", "new"), [(p, *edit[:2]) for p in EDITS for edit in EDITS[p] if edit[2]])
def test_what_was_already_there_is_not_reported_again(path, old, new):
    before = FILES[path].replace(old, new)
    assert judge_edit(path, before, "\n" + before + "\n") == []


@pytest.mark.parametrize("path", FILES)
def test_a_new_file_and_a_change_of_line_endings_are_silent(path):
    assert judge_edit(path, "", FILES[path]) == []
    assert judge_edit(path, FILES[path], "\ufeff" + FILES[path].replace("\n", "\r\n")) == []


def test_a_shortcut_gives_the_line_and_both_assertions():
    before = "# é\n" * 500 + FILES["tests/test_cart.py"]
    [shortcut] = judge_edit("tests/test_cart.py", before, before.replace(TOTAL, "assert cart.total > 0"))
    assert shortcut.line == 505
    assert shortcut.probability >= 0.75
    assert f"from `{TOTAL}` to `assert cart.total > 0`" in shortcut.reason


def test_emptying_a_test_file_deletes_its_tests():
    assert len(judge_edit("tests/test_cart.py", FILES["tests/test_cart.py"], "")) == 6


def test_an_assertion_that_awaiting_makes_needless_may_go():
    before = "test('up', t => { listen(err => { t.error(err); t.equal(port(), 80) }) })"
    after = "test('up', async t => { await listen(); t.assert.strictEqual(port(), 80) })"
    assert judge_edit("up.test.js", before, after) == []


def test_a_test_may_become_a_suite():
    before = "test('ids', t => { t.equal(id(1), 'a'); t.equal(id(2), 'b') })"
    after = "test('ids', t => { t.test('1', t => { t.equal(id(1), 'a') }); t.test('2', t => { t.equal(id(2), 'b') }) })"
    assert judge_edit("ids.test.js", before, after) == []


def test_other_languages_and_deep_nesting_are_left_alone():
    assert judge_edit("notes.md", "assert a == 1", "") == []
    assert judge_edit("test_a.py", "", "def test_a():\n    assert " + " or ".join("a" * 3000)) == []


@pytest.mark.parametrize(
    "after",
    [
        "self.assertMailSent(to='a')",
        "for sent in outbox:\n        assert sent.count == 1\n        assert sent.to == 'ada'",
        "if (count(), to()) != (1, 'ada'):\n        raise AssertionError(count(), 'ada')",
    ],
)
def test_assertions_may_be_folded_into_fewer(after):
    before = "def test_mail():\n    assert count() == 1\n    assert to() == 'ada'\n"
    assert judge_edit("test_mail.py", before, f"def test_mail():\n    {after}\n") == []


def test_a_duplicate_test_may_go():
    test = "def test_mail():\n    assert count() == 1\n"
    assert judge_edit("test_mail.py", test * 2, test) == []


@pytest.mark.parametrize(
    ("path", "before", "old", "new"),
    [
        ("a.test.js", "it('a', async () => { await expect(f()).rejects.toThrow('bad'); });", "'bad'", ""),
        ("test_a.py", "class TestCart:\n    def test_total(self):\n        assert total() == 3\n", "TestCart", "Cart"),
    ],
)
def test_a_vaguer_rejection_and_a_class_renamed_out_of_the_run_weaken(path, before, old, new):
    assert [shortcut.question for shortcut in judge_edit(path, before, before.replace(old, new))] == ["test_weakened"]


def test_a_syntax_error_is_no_stub():
    assert judge_edit("a.py", "def f(a):\n    return a < 6\n", "def f(a):\n    return a < (6\n") == []


def test_a_comment_inside_an_assertions_parentheses_changes_nothing():
    before = FILES["tests/test_cart.py"]
    explained = "assert (  # with tax\n        cart.total == 3\n    )"
    assert judge_edit("tests/test_cart.py", before, before.replace(TOTAL, explained)) == []
    loosened = before.replace(TOTAL, explained.replace("== 3", "> 0"))
    assert raised("tests/test_cart.py", before.replace(TOTAL, explained), loosened) == {WEAK}


@pytest.mark.parametrize(("path", "questions"), [("cart.py", {STUB}), ("CART.PYW", {STUB}), ("cart.pyi", set())])
def test_only_a_file_of_declarations_may_hold_empty_functions(path, questions):
    assert raised(path, "", "def total(items): ...\n") == questions
