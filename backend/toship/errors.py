"""Refusals that a user can act on. The message is shown as it is, so it names the cause and the remedy."""


class Refusal(Exception):
    """The request cannot be met as it stands."""


class InvalidInput(Refusal, ValueError):
    """A file or a parameter is wrong in itself."""


class NotFound(Refusal):
    """Nothing has that name."""


class Conflict(Refusal):
    """The request is sound, but clashes with what is stored."""


class Forbidden(Refusal):
    """The caller lacks the right."""


class TooManyAttempts(Refusal):
    """Too many wrong passwords were given."""


class TooManyJobs(Refusal):
    """The caller has too much work queued to start more."""


class TooLarge(Refusal):
    """One of the limits is passed."""


class Unavailable(Refusal):
    """A metric's model cannot be had or trusted."""
