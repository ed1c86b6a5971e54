MAX_ROWS = 10_000


def export(request):
    rows = request.query.count()
    owner = request.user
    if owner.suspended:
        return None
    if rows > MAX_ROWS and not request.approved:
        notify(owner, 'approval needed')
        return None
    return write(request.query)
