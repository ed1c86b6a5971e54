from shop.strict import check


def sign_up(user, password):
    check(password)
    return user.save(password)
