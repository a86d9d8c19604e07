"""The ways in which a statement can fail to be decidable as written."""


class ShapeMismatch(ValueError):
    """The shapes in a formula do not fit."""


class Unsupported(Exception):
    """The statement uses a construct that lemmacheck cannot decide, or is past a size limit."""


class Malformed(ValueError):
    """Stored data is not a statement or a certificate."""
