def check(password):
    assert password
