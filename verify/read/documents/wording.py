"""What the words around a formula say: properties, shapes, and whether it is imposed or derived.

A sentence is searched as one string, in which the inline formula number k stands as `§k§`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from verify.read.documents.passages import Inline, Prose


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_PLAIN = r"(?<!skew-)(?<!skew )(?<!anti-)(?<!non-)(?<!block )(?<!block-)(?<!cross-)(?<!cross )"
_PROPERTIES = {
    "symmetric": _words(rf"{_PLAIN}symmetric|(?:co-?variance|precision|gram|correlation) matri"),
    "positive definite": _words(r"positive[- ]definite|s\.?p\.?d\b|p\.?d\b"),
    "positive semidefinite": _words(
        r"(?:positive[- ]semi-? ?|non-?negative[- ])definite|p\.?s\.?d\b"
    ),
    "skew-symmetric": _words(r"(?:skew|anti)[- ]?symmetric"),
    "orthogonal": _words(r"ortho(?:gonal|normal)\b(?! (?:proj|compl|to|col|row|vec|bas))|rotation"),
    "orthonormal": _words(r"orthonormal columns"),
    "diagonal": _words(rf"{_PLAIN}(?<!the )(?<!off-)diagonal\b(?! (?:el|en))|diagonal matri"),
    "invertible": _words(rf"{_PLAIN}invertible|non-?singular"),
    "idempotent": _words(r"idempotent|projection matri|projector|orthogonal projection"),
    "positive": _words(r"positive\b(?![- ](?:semi|def))"),
    "unit": _words(r"unit[- ](?:length |norm )?vector"),
    "zero": _words(r"zero (?:matrix|vector)"),
}
_KINDS = {
    "scalar": _words(r"scalars?\b|(?:real )?numbers?\b|constants?$|step[- ]?size|learning rate"),
    "vector": _words(r"(?<!row )(?:eigen)?vectors?\b"),
    "square": _words(r"square\b(?! root)"),
    "matrix": _words(r"matri(?:x|ces)\b"),
}
# Words that hint at a property, though they do not say of what.
_HINTS = {
    "orthogonal": _words(r"orthog|orthon|unitary|rotation|eigenvec|eigendec|svd|singular v|qr\b"),
    "idempotent": _words(r"idempotent|project"),
    "diagonal": _words(r"diagonal|commut|eigenval|singular v"),
    "skew-symmetric": _words(r"skew|anti-?symm"),
    "unit": _words(r"unit\b|normali[sz]ed"),
}
_FORMULA = re.compile(r"§(\d+)§")
_LIST = r"§\d+§(?:(?:, | and |, and )§\d+§)*"
_STOP = r"of|for|with|that|which|whose|if|when|then|so|in|on|at|by|from|between|where|we|as|to"
_WORD = rf"(?!(?:{_STOP}|is|are|be|let|has|have)\b)(?:[A-Za-z][\w-]*|§\d+§-\w+|§\d+§(?= [a-z]))"
_VERB = r"(?:is|are|be|denotes?|has|have)(?: (?:assumed|taken|required|chosen) to be)?"
_SAID_AFTER = re.compile(
    rf"(?P<names>{_LIST}),? (?:(?:must|to|will|which) )?{_VERB} "
    rf"(?P<words>(?:(?!and §|and (?:the|an?)\b){_WORD},? ?|§\d+§(?=[.,;]| ?$)){{1,9}})"
    r"(?P<next>\w*)"
)
_SAID_BEFORE = re.compile(
    rf"(?=\b(?P<words>(?:(?!and\b|or\b){_WORD} |[a-z]+ic, ){{1,6}})(?P<names>{_LIST})"
    r"(?!-|§| (?:matri|vector)))"
)
_NEGATION = _words(
    r"not\b|n't\b|never|cannot|tempting|wrong|incorrect|false\b|mistake|fallac|naive|erroneous"
)
_SUPPOSITION = _words(r"if\b|when(?:ever)?\b|suppos|assum|case\b|provided|unless|only\b")
_INTRODUCTION = _words(r"let\b|consider|for (?:any|all|every|each)|given (?:an?|any|two)\b")
_PLAIN_WORDS = _words(
    r"(?:an?|any|all|every|each|two|three|and|real|arbitrary|given|consider|square|column|scalars?"
    r"|vectors?|matri(?:x|ces)|symmetric|positive|(?:semi)?definite|invertible|nonsingular"
    r"|dimensional|\d+)\b"
)
_THE = _words(r"the\b|this\b|our\b|its\b")
_PREMISE = _words(r"let\b|given\b(?! by)|assum|suppos|consider|if\b|define\b|denote|^\W*for\b")
_STATES = _words(r"(?:is|are|has|have|can|holds?|equals?|satisf(?:y|ies))\b")
_THEN = _words(r"then\b|it holds|we have|it follows")
_REASON = _words(r"since|because|using|by\b|fact\b|due to|from\b|recall|propert")
_GOAL = _words(
    r"(?:to|will|we|must|now) (?:show|prove|verify|check)|claim|want|goal|wish|would like|whether"
)
_CONTRAST = _words(
    r"instead|similar|likewise|another|analog|other|whereas|while|modif|replac|new\b|differen[tc]\b"
    r"|approx|ignor|neglect|drop|omit|up to|constant|limit|first[- ]order|lineari[sz]|small"
    r"|example|e\.g|special|scal(?:e|ing)|normali[sz]|absorb|without loss|abus"
)
_SET_TO_ZERO = _words(
    r"(?:set|equat)\w* .{0,90}(?:to|equal|=) (?:zero|0|§\d+§)|first[- ]order (?:nec\w+ )?cond"
)
_SETS_A_FORMULA = _words(r"(?:set|setting|solving) §(\d+)§")
_ZERO_SLOPE = re.compile(r"\\(?:nabla|partial)[^=]*=\s*(?:\\\w+\s*\{?)?0\}?\s*$")
_TRAILER = re.compile(
    r"\W*(?:[Ww]here|[Hh]ere|with|in which|for|since|because|using|provided|if|when|assuming)\b"
)
_FACTORISATION = _words(
    r"svd|singular[- ]value dec|(?:spectral |eigen(?:value)?[- ]?)decomp|qr (?:dec|fact)"
)
# Words that only lead from one formula to the next. Any other word may state a fact.
_ROUTINE = _words(
    r"(?:the|an?|this|that|these|it|we|us|one|and|or|of|to|in|into|for|with|as|on|by|from|which"
    r"|is|are|be|can|let|then|so|thus|hence|therefore|now|next|finally|first|also|have|has|get|see"
    r"|find|out|back|here|where|both|all|any|every|two|real|square|matrix|matrices|above|follows"
    r"|(?:giv|yield|obtain|impl|becom|simplif|substitut|expand|rewrit|writ|rearrang|multipl|plug"
    r"|arriv|lead|reduc|combin|collect|factor|transpos|distribut|comput|us|term|side|equation"
    r"|expression|result|product|bracket|vector|scalar|symmetric|positive|definite|invertible)"
    r"(?:e|y|s|es|ed|en|ten|ies|ied|ing|ying|ging)?)\b"
)
_THROUGHOUT = _words(r"throughout|from now on|henceforth|in what follows|in the sequel")
_SETTING = _words(r"notation|prelim|set-?up|setting|assumption|background|model|problem|introd")


class Role(Enum):
    DEFINED = auto()
    IMPOSED = auto()
    DERIVED = auto()
    UNKNOWN = auto()


_ROLES = {
    Role.DEFINED: _words(r"let(?:ting)?\b(?!'s| us)|defin(?:e|ing)|denot|introduc|shorthand|call"),
    Role.IMPOSED: _words(
        r"assum|suppos|satisf|(?<!, )such that|subject to|s\.t\.|solv(?:es|ed)|by solving|solution"
        r"|set(?:ting)?\b|model\b|constrain|condition\b|requir|impos|where\b(?! we)|if\b|consider"
        r"|choos|chosen|update|iterat|recurs|system\b|with\W*$|given\b(?! by)"
    ),
    Role.DERIVED: _words(
        r"therefore|thus|hence|so\b|then\b|gives?\b|giving|yield|get\b|obtain|impl[yi]|follows"
        r"|we (?:\w+ )?(?:have|find|see)|becomes|simplif|substitut|expand|rewrit|equivalent|lemma"
        r"|alternatively|identity|note that|written|rearrang|multipl|plug|arrive|leads|reduces"
        r"|appl[yi]|combin|develop|collect|factor(?:ing)? out|, such that"
    ),
}


@dataclass(frozen=True)
class Description:
    """What a sentence says of one of its formulas."""

    formula: int
    properties: tuple[str, ...]
    kind: str
    is_new: bool
    """Whether it brings in a new object, as "let A be a matrix" does."""
    is_plain: bool
    """Whether it has no word, such as "stochastic", that may say more than was read."""
    size: int | None
    """The formula that gives the size, as in "an $n \\times p$ matrix"."""


@dataclass(frozen=True)
class Sentence:
    text: str = ""
    formulas: tuple[Inline, ...] = ()

    def up_to(self, formula: int) -> "Sentence":
        return Sentence(self.text.partition(f"§{formula}§")[0], self.formulas)

    @property
    def role(self) -> Role:
        """The role of a formula that comes next. The last word that tells decides it."""
        if _SET_TO_ZERO.search(self.text):
            return Role.IMPOSED
        cues = [(m.end(), role) for role, cue in _ROLES.items() for m in cue.finditer(self.text)]
        if re.search(r"§\W*$", self.text):  # the inline formula is what was imposed
            cues = [cue for cue in cues if cue[1] is Role.DERIVED]
        return max(cues, key=lambda cue: cue[0])[1] if cues else Role.UNKNOWN

    @property
    def denies(self) -> bool:
        return bool(_NEGATION.search(self.text)) or self.text.endswith("?")

    @property
    def is_routine(self) -> bool:
        """Whether its words are known to say nothing beyond what is read."""
        return not re.search(r"[^\W\d]", _ROUTINE.sub("", self.text))

    @property
    def supposes(self) -> bool:
        find = _SUPPOSITION.match if self.text.endswith(".") else _SUPPOSITION.search
        return bool(find(self.text)) and not _THROUGHOUT.search(self.text)

    @property
    def supposes_a_case(self) -> bool:
        """Whether it supposes something in words alone, which then was not read."""
        clause = _SUPPOSITION.split(self.text)[-1].partition(",")[0]
        return self.supposes and not _FORMULA.search(clause)

    @property
    def gives_a_reason(self) -> bool:
        return self.supposes or bool(_REASON.search(self.text))

    @property
    def introduces(self) -> bool:
        return bool(_INTRODUCTION.search(self.text))

    @property
    def sets_a_goal(self) -> bool:
        return bool(_GOAL.search(self.text))

    @property
    def changes_the_subject(self) -> bool:
        """Whether what follows may be a variant, or an approximation, of what came before."""
        return bool(_CONTRAST.search(self.text))

    @property
    def names_a_factorisation(self) -> bool:
        """Whether it speaks of one with orthonormal factors."""
        other = re.search(r"generali[sz]ed", self.text) or self.denies
        return bool(_FACTORISATION.search(self.text)) and not other

    @property
    def sets_to_zero(self) -> bool:
        formulas = (self.formulas[int(k)].latex for k in _SETS_A_FORMULA.findall(self.text))
        return bool(_SET_TO_ZERO.search(self.text)) or any(map(_ZERO_SLOPE.search, formulas))

    @property
    def explains_the_last_display(self) -> bool:
        return bool(_TRAILER.match(self.text))

    @property
    def states_a_premise(self) -> bool:
        return bool(_PREMISE.search(self.text))

    def split_at_conclusion(self) -> tuple["Sentence", "Sentence"]:
        """What a sentence of a theorem assumes, and what it concludes."""
        then = _THEN.search(self.text)
        assumes = self.states_a_premise or self.explains_the_last_display
        assumes |= self.text[:1].islower() and not _STATES.search(self.text)
        start = then.start() if then else len(self.text) * assumes
        end = start + len(re.split(r"\bwhere\b", self.text[start:])[0])
        premise, conclusion = self.text[:start] + self.text[end:], self.text[start:end]
        return Sentence(premise, self.formulas), Sentence(conclusion, self.formulas)

    @property
    def numbers(self) -> list[int]:
        return [int(number) for number in _FORMULA.findall(self.text)]

    @property
    def hints(self) -> list[str]:
        return [name for name, cue in _HINTS.items() if cue.search(self.text)]

    def descriptions(self) -> Iterator[Description]:
        described = set()
        for found in (*_SAID_AFTER.finditer(self.text), *_SAID_BEFORE.finditer(self.text)):
            words, after = found["words"].strip(" ,"), found.groupdict().get("next")
            # In "the inverse of $A$ is symmetric", the subject is not A.
            owned = after is not None and self.text.endswith(" of ", 0, found.start())
            seen = (found.start("names"), after is None) in described
            described.add((found.start("names"), after is None))
            is_subject = after is None and re.match(
                r" (is|are) an? §", self.text[found.end("names") :]
            )
            if owned or is_subject or seen or after in ("between", "to") or _NEGATION.search(words):
                continue
            properties = tuple(name for name, cue in _PROPERTIES.items() if cue.search(words))
            kind = next((name for name, cue in _KINDS.items() if cue.search(words)), "")
            size = _FORMULA.search(words)
            is_plain = not re.search(r"\w", _PLAIN_WORDS.sub("", words))
            is_new = self.introduces and bool(kind or properties) and not _THE.search(words)
            for number in map(int, _FORMULA.findall(found["names"])):
                place = int(size[1]) if size else None
                yield Description(number, properties, kind, is_new, is_plain, place)


def sentences(prose: Prose) -> list[Sentence]:
    formulas = [part for part in prose.parts if isinstance(part, Inline)]
    numbers = iter(range(len(formulas)))
    text = "".join(
        part.replace("§", "") if isinstance(part, str) else f"§{next(numbers)}§"
        for part in prose.parts
    )
    pieces = re.split(r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z§])", " ".join(text.split()))
    return [_renumbered(piece, formulas) for piece in pieces if piece]


def _renumbered(text: str, formulas: list[Inline]) -> Sentence:
    numbers = [int(number) for number in _FORMULA.findall(text)]
    text = _FORMULA.sub(lambda found: f"§{int(found[1]) - numbers[0]}§", text)
    return Sentence(text, tuple(formulas[number] for number in numbers))


def states_the_setting(title: str) -> bool:
    """Whether a section with this title sets out what holds in the rest of a paper."""
    return bool(_SETTING.search(title))
