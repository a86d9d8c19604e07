"""The ways in which values can fail to settle a statement."""


class NotAnInstance(ValueError):
    """A value is missing or misshapen, or a hypothesis is not met."""


class Undefined(NotAnInstance):
    """A term has no value here, such as the inverse of a singular matrix."""


class Undetermined(NotAnInstance):
    """The balls are too wide to go on. More precision may help."""


class TooLarge(NotAnInstance):
    """The evaluation is past a limit on size or work."""
