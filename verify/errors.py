"""The error for input that a command cannot work with."""


class InputError(ValueError):
    """A paper, a report or an option is unusable. The command exits with status 2."""


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
