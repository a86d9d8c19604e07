"""From expanded tokens to what a reader sees on the page.

Spacing, colour and labels go, letters take their font, commands take their arguments, and brackets
take what they enclose. Braces that only group are invisible on the page, so they go too.
"""

import re
from collections.abc import Iterable

from verify.read.latex import commands as c
from verify.read.latex.tokens import Stream, Token, Unreadable, joined

MAX_NESTING = 40
# Kinds of token, spelled so that no word of the author's can be taken for one.
FUNCTION, MATRIX, CASES = "<function>", "<matrix>", "<cases>"
_WORD_FONTS = c.UPRIGHT, r"\mathsf", r"\mathit"
_PAIRS = ":=", "=:", "<=", ">="


def typeset(tokens: Iterable[Token], source: str) -> tuple[Token, ...]:
    return _Typesetter(source).line(list(tokens), "")


def is_letter(token: Token) -> bool:
    """Whether the token is a letter, or a word that is set as one symbol."""
    return not token.parts and (token.text.isalpha() or token.text in c.GREEK)


class _Typesetter:
    def __init__(self, source: str) -> None:
        self.source, self.depth = source, 0

    def line(self, tokens: list[Token], font: str) -> tuple[Token, ...]:
        return self._bracketed(self._run(tokens, font))

    def _run(self, tokens: list[Token], font: str) -> list[Token]:
        stream = Stream(tokens)
        seen: list[Token] = []
        while stream.peek():
            if stream.peek() in c.FONT_SWITCHES:
                font = c.FONT_SWITCHES[stream.take().text]
            elif stream.peek() == r"\over":
                bar, below = stream.take(), self.line(stream.pending[::-1], font)
                start = seen[0].start if seen else bar.start
                return [Token(r"\frac", start, tokens[-1].end, "", (self._bracketed(seen), below))]
            elif stream.peek() == "{" and seen and seen[-1].font == FUNCTION:
                start, inside = stream.pending[-1].start, self._argument(stream, font)
                encloses = inside[1:] and stream.peek() not in ("^", "_", "'")
                seen += [Token("(", start, stream.end, "", (inside,))] if encloses else inside
            else:
                seen += self._item(stream, font)
        return seen

    def _argument(self, stream: Stream, font: str) -> tuple[Token, ...]:
        if stream.peek().isalnum():  # x^23 raises only the 2
            return self.line([stream.take()], font)
        return self._bracketed(self._item(stream, font)) if stream else ()

    def _item(self, stream: Stream, font: str) -> list[Token]:
        """The next token, with whatever belongs to it."""
        token = stream.take()
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self._too_deep(token)
        stream.end = token.end
        seen = self._expanded(
            token._replace(text=c.SYNONYMS.get(token.text, token.text)), stream, font
        )
        self.depth -= 1
        if len(seen) == 1:
            return [seen[0]._replace(start=token.start, end=max(stream.end, seen[0].end))]
        return seen

    def _expanded(self, token: Token, stream: Stream, font: str) -> list[Token]:
        text = token.text
        if text == "{":
            inside = stream.until("}")
            if not inside and stream.peek() in ("^", "_"):
                return [token._replace(text="{}")]
            return self._run(inside, font)
        if text.isascii() and text.isalnum():
            return [self._word(token, stream, font)]
        if text in c.UNSEEN:
            return []
        if text in c.FONTS:
            stream.accept("*")
            inner = c.BOLD if font == c.BOLD and c.FONTS[text] in _WORD_FONTS else c.FONTS[text]
            return self._run(stream.argument(), inner) if stream.peek()[:1] != "\\" else (
                self._item(stream, inner)
            )  # fmt: skip
        if text in c.ARGUMENTS:
            degree = stream.optional() if text == r"\sqrt" else None
            parts = [self._argument(stream, font) for _ in range(c.ARGUMENTS[text])]
            return [token._replace(parts=(*parts, *([self.line(degree, "")] if degree else [])))]
        if text in c.TEXTS:
            return self._text(token, stream.argument())
        if text.startswith(r"\begin{"):
            return self._environment(token, stream, font)
        if text in c.SIDES and stream.peek():
            sign = stream.take()
            sign = sign._replace(text=c.SYNONYMS.get(sign.text, sign.text))
            sign = sign._replace(text=c.SIDES[text].get(sign.text, sign.text))
            return [sign] * bool(sign.text)
        if text[1:] in c.FUNCTIONS and text[0] == "\\":
            return [Token(c.FUNCTIONS[text[1:]], token.start, token.end, FUNCTION)]
        return self._undecorated(token, stream, font)

    def _undecorated(self, token: Token, stream: Stream, font: str) -> list[Token]:
        text = token.text
        if text in c.DECORATIONS:
            stream.accept("*")
            if c.DECORATIONS[text] or text in (r"\smash", r"\bbox"):
                stream.optional()
            dropped = [stream.argument() for _ in range(c.DECORATIONS[text])]
            return [token._replace(text=c.SPACE)] * (text == r"\hspace" and bool(dropped))
        if text in c.BRACES:
            seen = self._run(stream.argument(), font)
            if stream.accept("_" if "under" in text else "^") and stream.peek():
                self._argument(stream, font)
            return seen
        if text in c.STACKS:
            return self._stack(stream, font)
        if text in c.INTERLUDES or text.startswith(r"\end{"):
            if text in c.INTERLUDES:
                stream.argument()
            return [token._replace(text=c.ROW)]
        if text == c.ROW and stream and stream.pending[-1].text == "[":
            space = stream.optional() or []
            if not re.fullmatch(r"[-\d. ]+[a-z]{2}|.*\\(jot|\w+skip\w*)", joined(space)):
                stream.put_back([token._replace(text="["), *space, token._replace(text="]")])
        elif text + stream.peek() in _PAIRS and stream:
            return [token._replace(text=text + stream.take().text)]
        elif text == r"\not" and stream.accept("="):
            return [token._replace(text=r"\ne")]
        elif text == "." and [t.text for t in stream.pending[-2:]] == [".", "."]:
            stream.take(), stream.take()
            return [token._replace(text=r"\dots")]
        return [token._replace(font=font if text in c.GREEK and font == c.BOLD else "")]

    def _stack(self, stream: Stream, font: str) -> list[Token]:
        """What is written over a sign is a comment, unless it changes what the sign says."""
        note, seen = stream.argument(), self._run(stream.argument(), font)
        if seen and seen[0].font == FUNCTION:
            return [*seen, seen[0]._replace(text="_", font="", parts=(self.line(note, font),))]
        words = re.sub(r"\\(text|math)[a-z]*|\\rm|[{} ]", "", joined(note))
        if words in ("!", "set"):
            return [t._replace(font=c.IMPOSED) if t.text == "=" else t for t in seen]
        if words in ("d", "D", "c", "+", "+c", "+C"):  # in distribution, or up to a constant
            return [t._replace(text=r"\approx") if t.text == "=" else t for t in seen]
        defines = re.search(r"(?<![a-z:])(def|Delta|triangle)\W*$", joined(note))
        return [t._replace(text=":=") if defines and t.text == "=" else t for t in seen]

    def _word(self, first: Token, stream: Stream, font: str) -> Token:
        """A number, a function's name, an upright word, or else one letter."""
        ahead = "".join(t.text if len(t.text) == 1 else "\\" for t in stream.pending[:-40:-1])
        found = re.match(r"\d+(\.\d+)?|[A-Za-z]+", first.text + ahead)
        word = found[0] if found else first.text
        called = re.match(r" ?[(\[\\|{_]", ahead[len(word) - 1 :]) and word[:2] != "rk"
        if word in c.FUNCTIONS and (font or called):
            text, font = c.FUNCTIONS[word], FUNCTION
        elif word[0].isdigit() or font in _WORD_FONTS:
            text, font = word, "" if font == r"\mathit" and len(word) == 1 else font
        elif not font and _is_english(word):
            text, font = word, c.TEXT
        else:
            text = word = first.text
        for _ in word[len(first.text) :]:
            stream.take()
        return Token(text, first.start, stream.end, font)

    def _text(self, command: Token, tokens: list[Token]) -> list[Token]:
        """A single word is an upright symbol. Other text is prose, with any formulas in it."""
        words = joined(tokens)
        if re.fullmatch(r"[A-Za-z]+|[\d.]+|[-+*=]", words.strip()) and not _is_english(
            words.strip()
        ):
            return self._run(tokens, c.UPRIGHT)
        if tokens and tokens[0].text in c.FONTS | c.FONT_SWITCHES:
            return self._run(tokens, c.UPRIGHT)
        stream = Stream(tokens)
        seen = []
        while stream:
            if prose := joined(stream.until("$")).strip():
                seen.append(Token(prose, command.start, command.end, c.TEXT))
            seen += self._run(stream.until("$"), "")
        return seen

    def _environment(self, begin: Token, stream: Stream, font: str) -> list[Token]:
        name = begin.text.removeprefix(r"\begin{")[:-1]
        inside = Stream(stream.until(rf"\end{{{name}}}", begin.text))
        kind = name.rstrip("*")
        if re.fullmatch(r"\[[tbclr]\]", joined(inside.pending[:-4:-1])):
            inside.optional()
        if kind in c.WITH_COLUMNS:
            inside.argument()
        content = self.line(inside.pending[::-1], font)
        related = any(token.text in c.RELATIONS for token in content)
        if kind.endswith("cases") and not (related and "&" not in [t.text for t in content]):
            return [Token("", begin.start, stream.end, CASES, (content,))]
        if (kind in c.MATRICES or kind == "array") and not related:
            matrix = Token("", begin.start, stream.end, MATRIX, (content,))
            return [Token(c.MATRICES.get(kind, "("), begin.start, stream.end, "", ((matrix,),))]
        row = begin._replace(text=c.ROW)
        return [row, *content, row]

    def _bracketed(self, tokens: list[Token]) -> tuple[Token, ...]:
        """A bracket that has no partner stays as it is, for the grammar to report."""
        seen: list[Token] = []
        opened: list[int] = []
        for token in tokens:
            opening = seen[opened[-1]].text if opened else ""
            interval = bool(opened) and opening + token.text in ("(]", "[)")
            if token.text == c.BRACKETS.get(opening) or interval:
                first, *inside = seen[opened[-1] :]
                text = opening + token.text * interval
                seen[opened.pop() :] = [Token(text, first.start, token.end, "", (tuple(inside),))]
                continue
            if token.text in c.BRACKETS and not token.parts:
                opened.append(len(seen))
                if len(opened) > MAX_NESTING:
                    raise self._too_deep(token)
            seen.append(token)
        return tuple(seen)

    def _too_deep(self, token: Token) -> Unreadable:
        message = f"a formula is nested more than {MAX_NESTING} deep"
        return Unreadable(message, self.source, token.start)


def _is_english(word: str) -> bool:
    """Whether a word joins formulas or names a property, and so is no symbol."""
    joining = "is|are|and|or|if|for|all|where|with|when|since|then|so|thus|hence|semi|definite"
    return bool(re.fullmatch("|".join([joining, "semidefinite", "strongly", *c.PROPERTIES]), word))
