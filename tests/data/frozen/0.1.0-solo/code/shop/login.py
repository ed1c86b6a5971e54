from shop.limits import MAX_FAILURES


def allow_login(store, user):
    return len(store.failures(user)) < MAX_FAILURES


def greet(user):
    return f"hello {user}"


def sign_in(store, user):
    return allow_login(store, user) and greet(user)
