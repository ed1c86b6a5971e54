"""The index and the guard share one idea of a test file."""

import pytest

from bicameral.locator.path_kinds import has_test_name, is_test

RUN_AS_TESTS = """a/test_b.py app/tests.py a_test.go a_tests.rs a.spec.ts a.test.js cart-test.js a.cy.ts a_spec.rb
    PayTest.java APITest.java FooIT.java""".split()
AMONG_TESTS = """tests/a.py src/test/A.java Pay.Tests/A.cs PayTests.cs integration_tests/a.py specs/a.js spec/a.rb
    testing/a.py e2e/a.ts __tests__/a.js __mocks__/a.js testdata/a.go fixtures/a.py conftest.py a.test-d.ts""".split()
PRODUCT = "contests/a.py latest.py a/attest.go Contest.java AUDIT.java inspect/a.py openapi-spec.yaml".split()


@pytest.mark.parametrize(
    ("paths", "expected"),
    [(RUN_AS_TESTS, (True, True)), (AMONG_TESTS, (True, False)), (PRODUCT, (False, False))],
)
def test_which_paths_are_tests(paths, expected):
    assert {path: (is_test(path), has_test_name(path)) for path in paths} == dict.fromkeys(paths, expected)
