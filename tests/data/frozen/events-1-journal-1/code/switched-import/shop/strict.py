def check(password):
    assert len(password) >= 12
