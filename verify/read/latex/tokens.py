"""LaTeX as tokens that remember where they stood, and the error that points at such a place."""

# ruff: noqa: RUF001 (the table is of characters that look like others)
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verify.language.errors import Unsupported
from verify.language.names import printable

_TOKEN = re.compile(r"%[^\n]*|\\[A-Za-z@]+|\\.|#+[1-9]|\s+|.", re.DOTALL)
_CONTEXT = 60  # characters shown on each side of a caret
_SIGNS = (
    r"− - – - × \times · \cdot ⋅ \cdot ∙ \cdot ∗ * ⋆ * ⊗ \otimes ⊙ \odot ∘ \circ ⊤ \top † \dagger "
    r"≤ \le ⩽ \le ≥ \ge ⩾ \ge ≠ \ne ≈ \approx ≡ \equiv ≔ \coloneqq ≜ \triangleq ∝ \propto ∼ \sim "
    r"≻ \succ ⪰ \succeq ≽ \succeq ≺ \prec ⪯ \preceq ≼ \preceq ∈ \in ∀ \forall → \to ⇒ \implies "
    r"⟹ \implies ⇔ \iff ⟺ \iff ∑ \sum ∏ \prod ∫ \int ∂ \partial ∇ \nabla √ \sqrt ∞ \infty ‖ \| "
    r"∥ \| ∣ | ⟨ \langle ⟩ \rangle ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil … \dots ⋯ \dots ⋮ \dots "
    r"′ ' ’ ' ℓ \ell ϵ \epsilon ϕ \phi ϑ \vartheta ∆ \Delta ÷ / ⁄ / ± \pm"
)
_COMMANDS = dict(zip(_SIGNS.split()[::2], _SIGNS.split()[1::2], strict=True))
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar"}
_ACCENTS |= {"\u0307": r"\dot", "\u0308": r"\ddot", "\u20d7": r"\vec"}
_FONTS = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "BOLD": r"\mathbf"}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


class Unreadable(Unsupported):
    """LaTeX that cannot be read, with the place at which reading stopped."""

    def __init__(self, message: str, source: str = "", start: int = 0) -> None:
        super().__init__(message, source, start)
        self.message, self.source, self.start = message, source, start

    def __str__(self) -> str:
        if not self.source:
            return self.message
        before = self.source[: self.start].rpartition("\n")[2][-_CONTEXT:].lstrip()
        after = self.source[self.start :].partition("\n")[0][:_CONTEXT]
        before, after = (printable(text.replace("\t", " ")) for text in (before, after))
        return f"{printable(self.message)}\n    {before}{after}\n    {' ' * len(before)}^"


class Token(NamedTuple):
    """A character or a command. Once typeset, it also has its font and its arguments."""

    text: str
    start: int
    end: int
    font: str = ""
    parts: tuple[tuple["Token", ...], ...] = ()


class Stream:
    """Tokens that are read from the front, and can be put back."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.pending = list(tokens)[::-1]
        self.end = 0
        """Where the tokens that were taken end in the source."""

    def __bool__(self) -> bool:
        return bool(self.pending)

    def take(self) -> Token:
        token = self.pending.pop()
        self.end = max(self.end, token.end)
        return token

    def put_back(self, tokens: Iterable[Token]) -> None:
        self.pending += list(tokens)[::-1]

    def peek(self) -> str:
        """The text of the next token after any spaces, which are dropped."""
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()
        return self.pending[-1].text if self.pending else ""

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def until(self, closing: str, opening: str = "") -> list[Token]:
        """The tokens before the next `closing` outside braces, which is taken too."""
        tokens: list[Token] = []
        braces = depth = 0
        while self.pending:
            token = self.take()
            if not braces:
                if token.text == closing and not depth:
                    break
                depth += (token.text == opening) - (token.text == closing)
            braces = max(0, braces + (token.text == "{") - (token.text == "}"))
            tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        """What stands in the next braces, or else the next token."""
        if self.accept("{"):
            return self.until("}")
        return [self.take()] if self.pending else []

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        return self.until(closing, opening * (opening != "{")) if self.accept(opening) else None


def joined(tokens: Iterable[Token]) -> str:
    """The tokens as text, with a space only where a command would run into a letter."""
    text = "".join(t.text + "\0" * (t.text[0] == "\\" and t.text[-1].isalpha()) for t in tokens)
    return re.sub("\0(?=[A-Za-z])", " ", text).replace("\0", "")


def tokenize(source: str) -> list[Token]:
    """Comments are dropped, spaces are merged, and Unicode mathematics becomes its commands."""
    tokens: list[Token] = []
    script, letter = "", 0
    for found in _TOKEN.finditer(source):
        text, (start, end) = found[0], found.span()
        if text.isspace() or (text[0] == "\\" and text[1:].isspace()):
            tokens.append(Token(" ", start, end))
        elif text.isascii() or len(text) > 1:
            letter = len(tokens)
            tokens += [Token(text, start, end)] * (text[0] != "%")
        elif text in _ACCENTS and tokens:
            first = tokens[letter].start if letter < len(tokens) else start
            tokens[letter:letter] = [Token(_ACCENTS[text], first, end), Token("{", first, end)]
            tokens.append(Token("}", first, end))
        else:
            mark = _SCRIPTS.get(unicodedata.decomposition(text).partition(" ")[0], "")
            words = list(_spelled(unicodedata.normalize("NFKC", text) if mark else text))
            if mark and mark == script:  # the raised characters of A⁻¹ are one exponent
                tokens.pop()
            elif mark:
                words = [mark, "{", *words]
            letter, script = len(tokens), mark
            tokens += [Token(word, start, end) for word in words + ["}"] * bool(mark)]
            continue
        script = ""
    return tokens


def _spelled(characters: str) -> Iterator[str]:
    """The commands for characters outside ASCII."""
    for character in characters:
        name, plain = unicodedata.name(character, ""), unicodedata.normalize("NFKD", character)
        if character in _COMMANDS:
            yield _COMMANDS[character]
        elif unicodedata.category(character) == "Cf":
            continue
        elif plain[1:] in _ACCENTS:
            yield from (_ACCENTS[plain[1:]], "{", *_spelled(plain[0]), "}")
        elif name.startswith("VULGAR FRACTION"):
            above, _, below = plain.partition("⁄")
            yield from (r"\frac", "{", *above, "}", "{", *below, "}")
        elif plain != character and len(plain) == 1:
            font = next((command for word, command in _FONTS.items() if word in name), "")
            yield from (font, "{", *_spelled(plain), "}") if font else _spelled(plain)
        elif name.startswith(("GREEK SMALL LETTER", "GREEK CAPITAL LETTER")):
            word = name.split()[-1].lower().replace("lamda", "lambda")
            yield "\\" + (word.capitalize() if "CAPITAL" in name else word)
        else:
            yield character
