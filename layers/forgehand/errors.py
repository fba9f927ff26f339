"""The two ways in which work goes wrong."""


class Problem(Exception):
    """Something a person has to fix. The message says what, where and how, and is shown to them."""


class Transient(Exception):
    """Something that passes by itself, so the same call is tried again later."""


class Refused(Problem):
    """An operator asked for something that the run's state does not allow."""
