CEILING = 100


class Account(Model):
    @property
    def quota(self):
        return self._quota

    def __str__(self):
        return self.name

    @quota.setter
    def quota(self, value):
        capped = min(value, CEILING)
        self._quota = capped
