"""The grammar of one side of a formula.

    list    = sum ("," sum)*
    sum     = ["-"] term (("+" | "-") term)*
    term    = scaled (("\\otimes" | "\\odot") scaled)*
    scaled  = product (("\\cdot" | "/") product)*
    product = factor+
    factor  = primary ("_" script | "^" script | "'")*

`PRIMARIES` says how each token starts a primary. A bracket or a script that holds no formula, as
in `KL[P || Q]` or `P_{k|k-1}`, is kept as its tokens, since it may still be part of a name.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from verify.read.latex import commands as c
from verify.read.latex.syntax import TRANSPOSES, Syntax, free_letters, spanning, walk
from verify.read.latex.tokens import Token, Unreadable, joined
from verify.read.latex.typesetting import CASES, FUNCTION, MATRIX, is_letter

MAX_STEPS = 200_000
LAYOUT = c.ROW, c.SPACE, "&"
_INFIXES = (r"\otimes", r"\odot"), (r"\cdot", "/", "*")  # the loosest first
_BARS = {r"\lvert": "|", r"\lVert": r"\|"}
_RANGES = r"\sum", r"\prod"
_ENDS = {"", "+", "-", ",", ";", *_INFIXES[0], *_INFIXES[1]}
Tokens = Sequence[Token]


class TooLong(Unreadable):
    """The grammar has taken more steps than any real formula needs."""


def parse_side(tokens: Tokens, source: str) -> Syntax:
    """The tree of one side. What cannot be parsed becomes a part of the kind "unread"."""
    return _Parser((), source, [MAX_STEPS]).part(tokens)


def split(tokens: Tokens, separator: str) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def _flat(tokens: Tokens) -> str:
    def spelled(token: Token) -> Token:
        if token.text in c.BRACKETS and token.parts:
            return token._replace(
                text=f"{token.text} {_flat(token.parts[0])}{c.BRACKETS[token.text]}"
            )
        text = token.text + "".join(f"{{{_flat(part)}}}" for part in token.parts)
        return token._replace(text=text or " ")

    return joined(spelled(token) for token in tokens if token.text not in LAYOUT)


class _Parser:
    def __init__(self, tokens: Tokens, source: str, steps: list[int]) -> None:
        self.tokens = [token for token in tokens if token.text not in LAYOUT]
        self.source, self.steps, self.at = source, steps, 0
        self.bars: list[str] = []
        """The bars that are open, innermost last."""

    def part(self, tokens: Tokens, otherwise: str = "unread") -> Syntax:
        """The tree of tokens that are nested in these."""
        inner = _Parser(tokens, self.source, self.steps)
        try:
            if not inner.tokens:
                raise self._error("a formula is missing here", back=1)
            tree = inner._list()
            if inner._next():
                raise inner._error()
        except TooLong:
            raise
        except Unreadable as error:
            start, end = (tokens[0].start, tokens[-1].end) if tokens else (error.start,) * 2
            return Syntax(otherwise, _flat(tokens), (), self.source, start, end, error)
        return tree

    def _next(self, ahead: int = 0) -> str:
        if self.at + ahead >= len(self.tokens):
            return ""
        token = self.tokens[self.at + ahead]
        return token.font if token.font in (FUNCTION, MATRIX, CASES, c.TEXT) else token.text

    def _take(self) -> Token:
        self.steps[0] -= 1
        if self.steps[0] < 0 or len(self.bars) > 20:
            raise TooLong("the formula is too long or too deep to parse", self.source, 0)
        self.at += 1
        return self.tokens[self.at - 1]

    def _accept(self, text: str) -> Token | None:
        return self._take() if self._next() == text else None

    def _error(self, message: str = "", back: int = 0) -> Unreadable:
        if not 0 <= self.at - back < len(self.tokens):
            end = self.tokens[-1].end if self.tokens else 0
            return Unreadable(message or "the formula ends too soon", self.source, end)
        token = self.tokens[self.at - back]
        if token.text in (*c.BRACKETS, *c.BRACKETS.values()) and not token.parts:
            message = message or f"{token.text} has no partner"
        message = message or f"{token.text or token.font} is not understood here"
        return Unreadable(message, self.source, token.start)

    def _made(self, first: Token | Syntax, kind: str, *parts: Syntax, text: str = "") -> Syntax:
        end = max(first.end, self.tokens[self.at - 1].end)
        return Syntax(kind, text, parts, self.source, first.start, end)

    def _list(self, separators: str = ";,") -> Syntax:
        if not separators:
            return self._sum()
        parts = [self._list(separators[1:])]
        while self._accept(separators[0]):
            parts.append(self._list(separators[1:]))
        return spanning("list", parts, separators[0])

    def _sum(self) -> Syntax:
        terms = [self._signed()]
        while self._next() in ("+", "-"):
            terms.append(self._signed())
        return spanning("sum", terms)

    def _signed(self, level: int = 0) -> Syntax:
        """A term with its signs. A sign that ends one row may be repeated on the next."""
        signs = []
        while self._next() in ("+", "-"):
            signs.append(self._take())
        term = self._infix(level)
        negative = sum(sign.text == "-" for sign in signs) % 2
        return self._made(signs[0], "minus", term) if negative else term

    def _infix(self, level: int = 0) -> Syntax:
        if level == len(_INFIXES):
            return self._product()
        tree = self._infix(level + 1)
        while self._next() in _INFIXES[level]:
            sign = self._take().text.replace("*", r"\cdot")
            self._accept(sign)
            tree = self._made(tree, "infix", tree, self._signed(level + 1), text=sign)
        return tree

    def _product(self, stops: Sequence[str] = ()) -> Syntax:
        factors = [self._factor()]
        while not (self._next() in _ENDS or self._next() in stops or self._closing()):
            factors.append(self._factor())
        return spanning("product", factors)

    def _closing(self) -> int:
        """How many tokens close the innermost bars here, if any do."""
        if self.bars[-1:] == [r"\|"] and self._next() == self._next(1) == "|":
            return 2
        return int(self.bars[-1:] == [self._next()])

    def _factor(self) -> Syntax:
        return self._scripted(self._primary())

    def _primary(self) -> Syntax:
        word = self._next()
        if word in PRIMARIES and (word not in c.BRACKETS or self.tokens[self.at].parts):
            return PRIMARIES[word](self, self._take())
        if word[:1].isdigit() or (word == "." and self._next(1).isdigit()):
            token = self._take()
            digits = "0." + self._take().text if word == "." else word
            bold = token.font in (c.BOLD, c.BLACKBOARD) and word in "01"
            number = self._made(token, "number", text=digits)
            return self._letter(token) if bold else number
        if word and word != c.TEXT and word != CASES and is_letter(self.tokens[self.at]):
            return self._letter(self._take())
        raise self._error()

    def _letter(self, token: Token) -> Syntax:
        text = f"{token.font}{{{token.text}}}" if token.font else token.text
        return self._made(token, "letter", text=text)

    def _scripts(self) -> tuple[list[Syntax], list[Syntax]]:
        below, above = [], []
        while self._next() in ("_", "^", "'") or (
            self._next() == "{}" and not self._has_prescript()
        ):
            token = self._take()
            if token.text == "{}":
                continue
            if token.text == "'":
                above.append(self._made(token, "mark", text="'"))
            elif token.text == "_":
                below += [self.part(token.parts[0], "mark")] * bool(token.parts[0])
            else:
                above += [self.part(piece, "mark") for piece in _exponents(token.parts[0])]
            if len(below) + len(above) > 8:
                raise self._error("too many scripts", back=1)
        return below, above

    def _scripted(self, base: Syntax) -> Syntax:
        """The subscript binds first, in whichever order the two are typed."""
        first = self.at
        below, above = self._scripts()
        ends = [token.end for token in self.tokens[first : self.at]]
        for kind, scripts in (("sub", below), ("sup", above)):
            for script in scripts:
                end = min((end for end in ends if end >= script.end), default=script.end)
                base = replace(self._made(base, kind, base, script), end=max(end, base.end))
        return base

    def _has_prescript(self) -> bool:
        """Whether `{}^A` here marks the letter after it, and is not the exponent of `x_i{}^2`."""
        marks = [t for t in self.tokens[self.at + 1 : self.at + 3] if t.text in ("^", "_")]
        after = self.tokens[self.at + 1 + len(marks) :][:1]
        acts = any(_flat(mark.parts[0]) in (*TRANSPOSES, "2", "-1") for mark in marks)
        return bool(marks and after) and not acts and after[0].text not in _ENDS

    def _prescripted(self, token: Token) -> Syntax:
        below, above = self._scripts()
        marks = [f"{sign}{{{x.plain}}}" for sign, xs in (("^", above), ("_", below)) for x in xs]
        return self._made(token, "accent", self._primary(), text="{}" + "".join(marks))

    def _group(self, token: Token) -> Syntax:
        inside, text = self.part(token.parts[0]), _BARS.get(token.text, token.text)
        if inside.kind == "unread" and text in ("(", "[", r"\{"):
            pieces = [self.part(piece) for piece in split(token.parts[0], "|")]
            if len(pieces) == 2 and not any(piece.error for piece in pieces):
                inside = spanning("list", pieces, "|")
        if text == "|" and (inside.kind, inside.text) == ("group", "|"):
            inside, text = inside.parts[0], r"\|"
        return self._made(token, "group", inside, text=text)

    def _between_bars(self, token: Token) -> Syntax:
        """Two bars are a norm if they can be, and else open two absolute values."""
        at, bars = self.at, list(self.bars)
        if token.text == "|" and self._accept("|"):
            try:
                return self._between_bars(token._replace(text=r"\|"))
            except TooLong:
                raise
            except Unreadable:
                self.at, self.bars = at, bars
        self.bars.append(token.text)
        inside = self._sum()
        if not self._closing():
            raise Unreadable(f"{token.text} has no partner", self.source, token.start)
        self.at += self._closing()
        return self._made(token, "group", inside, text=self.bars.pop())

    def _matrix(self, token: Token) -> Syntax:
        rows = [split(row, "&") for row in split(token.parts[0], c.ROW) if row]
        cells = ([self.part(cell) for cell in row] for row in rows)
        return self._made(
            token, "matrix", *(self._made(token, "list", *r, text="&") for r in cells)
        )

    def _accent(self, token: Token) -> Syntax:
        """An accent over x_k stands over the x."""

        def accented(tree: Syntax) -> Syntax:
            if tree.kind == "sub":
                return self._made(token, "sub", accented(tree.parts[0]), tree.parts[1])
            return self._made(token, "accent", tree, text=token.text)

        return accented(self.part(token.parts[0]))

    def _fraction(self, token: Token) -> Syntax:
        above, below = token.parts
        marked = all(part and part[0].text in ("d", r"\partial") for part in token.parts)
        if marked and len(below) > 1 and below[1].text not in ("_", "^", "+", "-"):
            return self._derivative(token, above[1:], below)
        return self._made(token, "frac", self.part(above), self.part(below))

    def _derivative(self, token: Token, above: Tokens, below: Tokens) -> Syntax:
        variables = [self.part(piece) for piece in split(below, below[0].text)[1:]]
        if above and above[0].text == "^":
            order, above, repeated = _flat(above[0].parts[0]), above[1:], []
            if order == "2" and [x.kind for x in variables] == ["product"]:  # as in d(x x')
                variables = list(variables[0].parts)
            for x in variables:
                power = x.kind == "sup" and x.parts[1].text in list("1234")
                repeated += [x.parts[0]] * int(x.parts[1].text) if power else [x]
            if order != str(len(variables := repeated)):
                raise self._error("the orders of this derivative do not agree", back=1)
        operator = self._made(token, "operator", *variables, text=r"\partial")
        return self._made(token, "derivative", operator, self.part(above)) if above else operator

    def _partial(self, token: Token) -> Syntax:
        """The derivative in `\\partial f / \\partial x`, or the operator `\\partial_x`."""
        if self._next() == "_":
            return self._made(token, "operator", self.part(self._take().parts[0]), text=token.text)
        function = self._product()
        if not (self._accept("/") and self._accept(r"\partial")):
            raise Unreadable("a lone \\partial is not understood", self.source, token.start)
        operator = self._made(token, "operator", self._factor(), text=token.text)
        return self._made(token, "derivative", operator, function)

    def _nabla(self, token: Token) -> Syntax:
        below, above = self._scripts()
        order = "".join(script.plain for script in above)
        if order not in ("", "2"):
            raise self._error(back=1)
        return self._made(token, "operator", *below, text=token.text + "^2" * bool(order))

    def _function(self, token: Token) -> Syntax:
        """Without brackets, the argument runs up to the next function or sign."""
        below, above = self._scripts()
        if self._next() in ("(", "[", r"\{") and self.tokens[self.at].parts:
            argument = self._group(self._take())
        else:
            self.bars.append(self.bars[-1] if self.bars else "")
            argument = self._product(stops=(FUNCTION, *_RANGES))
            self.bars.pop()
        tree = self._made(token, "function", argument, *below, text=token.text)
        for script in above:
            if script.plain == "-1" and token.text not in ("diag", "det"):
                raise Unreadable("an inverse function is not supported", self.source, token.start)
            tree = self._made(token, "sup", self._made(token, "group", tree, text="("), script)
        return tree

    def _range(self, token: Token) -> Syntax:
        """A sum takes one term, and any terms after it that still have its index."""
        scripts = {}
        while self._next() in ("_", "^"):
            script = self._take()
            scripts[script.text] = script.parts[0]
        lower, *first = split(scripts.get("_", ()), "=")
        ends = [self.part(end) for end in (*first, scripts.get("^", ())) if end]
        if len(ends) == 1 and not first:
            ends.insert(0, self._made(token, "number", text="1"))
        self.bars.append(self.bars[-1] if self.bars else "")
        terms = [self._signed() if token.text == r"\sum" else self._product(stops=_RANGES)]
        self.bars.pop()
        indices = self._indices(token, self.part(lower) if lower else None, terms[0])
        while self._next() in ("+", "-") and token.text == r"\sum":
            at, term = self.at, self._signed()
            if free_letters(term).isdisjoint(index.plain for index in indices):
                self.at = at
                break
            terms.append(term)
        tree = spanning("sum", terms)
        for index in reversed(indices):
            tree = self._made(token, "range", tree, index, *ends, text=token.text)
        return tree

    def _indices(self, token: Token, lower: Syntax | None, term: Syntax) -> Sequence[Syntax]:
        if lower is None:
            scripts = (tree.parts[1] for tree in walk(term) if tree.kind == "sub")
            found = [script for script in scripts if script.key in list("ijkt")]
            lower = found[0] if len(set(found)) == 1 else None
        indices = lower.parts if lower and lower.kind in ("list", "product") else [lower]
        if not all(index and index.kind == "letter" for index in indices):
            raise Unreadable("this range is not understood", self.source, token.start)
        return [replace(index, text=index.plain) for index in indices if index]


def _exponents(tokens: Tokens) -> list[Tokens]:
    """The superscripts that are typed as one, as in `^{-T}` or `^{(i)\\top}`."""
    if _flat(tokens) == "-*" or (
        _flat(tokens[1:]) == "-1" and tokens[0].text in ("'", r"\top", "*", r"\dagger")
    ):
        return [tokens[:1], tokens[1:]]
    if len(tokens) > 1 and tokens[-1].text in (*TRANSPOSES, "H"):
        before = tokens[-2]
        if before.text in ("(", "[", "'", "*", r"\dagger") or tokens[-1].text == r"\top":
            return [tokens[:-1], tokens[-1:]]
        if _flat(tokens[:-1]) in ("-", "+", "-1", "-1/2", "1/2"):
            return [tokens[:-1], tokens[-1:]]
    if len(tokens) == 3 and _flat(tokens) in ("T/2", r"\top/2"):
        return [[tokens[0]._replace(text="1", font=""), *tokens[1:]], tokens[:1]]
    if len(tokens) == 4 and _flat(tokens) in ("-T/2", r"-\top/2"):
        return [[tokens[0], tokens[1]._replace(text="1", font=""), *tokens[2:]], tokens[1:2]]
    return [tokens] * bool(tokens)


PRIMARIES: dict[str, Callable[[_Parser, Token], Syntax]] = {
    **dict.fromkeys([*c.BRACKETS, "(]", "[)"], _Parser._group),
    **dict.fromkeys(["|", r"\|"], _Parser._between_bars),
    **dict.fromkeys(c.ACCENTS, _Parser._accent),
    **dict.fromkeys(_RANGES, _Parser._range),
    **dict.fromkeys([r"\infty", r"\dots"], lambda p, t: p._made(t, "mark", text=t.text)),
    "{}": _Parser._prescripted,
    r"\frac": _Parser._fraction,
    r"\sqrt": lambda p, token: p._made(token, "sqrt", *map(p.part, token.parts)),
    r"\partial": _Parser._partial,
    r"\nabla": _Parser._nabla,
    FUNCTION: _Parser._function,
    MATRIX: _Parser._matrix,
}
