"""An invented project to index."""

from bicameral.locator.index.search import search
from bicameral.locator.index.store import Index

SHOP = {
    "shop/login.py": '''from shop.audit import record as note
from shop.base import Policy

MAX_FAILURES = 5


def allow_login(user, failures):
    """Lock the account after too many failed attempts."""
    if failures >= MAX_FAILURES:
        note("locked", user)
        return False
    return True


class LoginPolicy(Policy):
    def check(self, user):
        # allow_login(user) is not enough here
        return self.is_enabled() and self.explain(user)

    def explain(self, user):
        return user.get("reason")
''',
    "shop/base.py": "class Policy:\n    def is_enabled(self):\n        return True\n",
    "shop/audit.py": "def record(event, user):\n    print(event, user)\n",
    "shop/other.py": "def record(song):\n    return song\n\n\nclass Bag:\n    def get(self, key):\n        pass\n",
    "shop/views.py": "from shop import login\n\n\ndef sign_in(request):\n    return login.allow_login(request, 0)\n",
    "shop/images.py": "def shrink_image(image):\n    return image.resize(200)\n",
    "web/refunds.ts": """import { Base } from "./base";

/** Money goes back to the card within thirty days. */
export function issueRefund(order: Order) {
  return new Receipt().print(order);
}

export class Receipt extends Base {}

app.post("/coupons", (request) => {
  if (request.coupon.expired) throw new Error("coupon has expired");
});
""",
    "web/base.ts": "export class Base {\n  print(order: Order) { return order; }\n}\n",
    "tests/test_login.py": '''from shop.login import allow_login


def test_account_is_locked_after_failed_attempts():
    """Lock the account after too many failed attempts."""
    assert not allow_login("a", 5)
''',
}


def files_of(repo):
    return repo.git("-c", "core.quotePath=false", "ls-files", "--cached", "--others", "--exclude-standard").splitlines()


def database_of(repo):
    return repo.root / ".git" / "bicameral" / "index.sqlite3"


def indexed(repo):
    index = Index(database_of(repo), repo.root)
    index.refresh(files_of(repo))
    return index


def hits_for(index, text, limit=10):
    return index.read(lambda tables: search(tables, text, limit))


def names_for(index, text):
    return [hit.entry.symbol.name for hit in hits_for(index, text)]
