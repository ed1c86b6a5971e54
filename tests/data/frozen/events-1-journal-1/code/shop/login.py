from shop.limits import MAX_FAILURES, WINDOW_SECONDS


def allow_login(store, account, now):
    """Lock the account when too many logins have failed."""
    recent = [t for t in store.failed_logins(account) if now - t < WINDOW_SECONDS]
    if len(recent) >= MAX_FAILURES:
        store.lock(account, reason='too many failures')
        return False
    return True


def greet(account):
    return f"Hello, {account.name}"
