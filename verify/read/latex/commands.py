"""What each command of LaTeX is, for the typesetter and the grammar."""


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


def _spellings(table: dict[str, str]) -> dict[str, str]:
    """From each meaning's spellings to each spelling's meaning."""
    return {word: meaning for meaning, words in table.items() for word in words.split()}


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell hbar imath jmath "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
ROW, SPACE, TEXT = "\\\\", r"\quad", r"\text"
SYNONYMS = _spellings({
    ROW: r"\cr \newline \tabularnewline \[ \] \( \) $",
    SPACE: r"\qquad \hfill",
    r"\frac": r"\dfrac \tfrac \cfrac",
    r"\dots": r"\ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \hdots",
    r"\top": r"\intercal \transp",
    r"\dagger": r"\dag",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline \widebar",
    r"\vec": r"\overrightarrow",
    r"\odot": r"\circ",
    r"\cdot": r"\times \bullet \cdotp",
    r"\nabla": r"\triangledown \bigtriangledown",
    r"\Delta": r"\triangle \bigtriangleup",
    r"\{": r"\lbrace", r"\}": r"\rbrace", "[": r"\lbrack", "]": r"\rbrack",
    "(": r"\lparen", ")": r"\rparen",
    "|": r"\vert \mid", r"\|": r"\Vert \parallel",
    "*": r"\ast \star", "'": r"\prime", "/": r"\div \slash", ":": r"\colon \vcentcolon",
    "<": r"\lt", ">": r"\gt",
})  # fmt: skip
SYNONYMS |= {rf"\var{name[1:]}": name for name in GREEK if name[1].isupper()}
SYNONYMS |= {rf"\up{name[1:]}": name for name in GREEK}

UNSEEN = {" ", "~", r"\,", r"\;", r"\:", r"\!", r"\>", r"\/", r"\-"} | set(
    _commands(
        "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag "
        "big Big bigg Bigg bigm Bigm biggm middle thinspace medspace thickspace enspace enskip "
        "negthinspace space allowbreak nobreak displaybreak relax protect xspace strut mathstrut "
        "hline hdashline small footnotesize scriptsize tiny normalsize large Large centering "
        "qed qedhere square blacksquare Box checkmark noindent delimsize MoveEqLeft boldmath"
    )
)
# How many arguments are dropped. What follows them is read as if the command were not there.
DECORATIONS = {
    **dict.fromkeys(
        _commands(
            "boxed cancel bcancel xcancel smash ensuremath mathop mathrel mathbin mathord bbox "
            "mathopen mathclose mathinner mathclap mathllap mathrlap lefteqn shoveleft shoveright "
            "substack Aboxed"
        ),
        0,
    ),
    **dict.fromkeys(
        _commands(
            "label tag phantom hphantom vphantom hspace vspace mspace color textcolor colorbox "
            "cancelto eqref ref cref cite footnote cline noalign mathcolor class cssId"
        ),
        1,
    ),
}
BRACES = _commands("underbrace overbrace underbracket overbracket")
STACKS = _commands("overset stackrel underset")
INTERLUDES = _commands("intertext shortintertext")
ACCENTS = _commands("hat tilde bar dot ddot vec check breve acute grave mathring underline")
ARGUMENTS = {"^": 1, "_": 1, r"\sqrt": 1, r"\frac": 2, r"\binom": 2} | dict.fromkeys(ACCENTS, 1)

BOLD, UPRIGHT, BLACKBOARD = r"\mathbf", r"\mathrm", r"\mathbb"
FONTS = _spellings({
    BOLD: r"\mathbf \boldsymbol \bm \pmb \bold \symbf \mathbfit \symbfit \textbf \Bf",
    UPRIGHT: r"\mathrm \operatorname \mathup \symup \mathtt",
    BLACKBOARD: r"\mathbb \mathbbm \mathds \Bbb \symbb",
    r"\mathsf": r"\mathsf",
    r"\mathcal": r"\mathcal \mathscr",
    r"\mathfrak": r"\mathfrak",
    r"\mathit": r"\mathit \mathnormal",
})  # fmt: skip
FONT_SWITCHES = {r"\bf": BOLD, r"\rm": UPRIGHT, r"\sf": r"\mathsf", r"\cal": r"\mathcal"}
FONT_SWITCHES |= {r"\it": r"\mathit", r"\tt": UPRIGHT, r"\sc": UPRIGHT}
TEXTS = _commands("text textrm textnormal textup textit textsf texttt textsc mbox hbox emph")

BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lvert": r"\rvert"}
BRACKETS |= {r"\lVert": r"\rVert", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
# A bar or an angle after \left or \right is known to open or to close.
_OPENING = {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle", ".": ""}
_CLOSING = {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle", ".": ""}
SIDES = dict.fromkeys(_commands("left mleft bigl Bigl biggl Biggl"), _OPENING)
SIDES |= dict.fromkeys(_commands("right mright bigr Bigr biggr Biggr"), _CLOSING)

MATRICES = {"vmatrix": r"\lvert", "Vmatrix": r"\lVert", "vsmallmatrix": r"\lvert"} | dict.fromkeys(
    ["matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "psmallmatrix", "bsmallmatrix"], "("
)
WITH_COLUMNS = "array", "subarray", "alignat", "alignedat", "IEEEeqnarray", "tabular"

FUNCTIONS = _spellings({
    "tr": "tr Tr trace Trace", "det": "det Det", "log": "log ln", "logdet": "logdet",
    "diag": "diag Diag", "vec": "vec Vec", "rank": "rank Rank rk", "expm": "expm", "pinv": "pinv",
    "Var": "Var var", "Cov": "Cov cov", "Re": "Re", "Im": "Im", "atan": "arctan atan",
    "asin": "arcsin", "acos": "arccos", "sign": "sign sgn",
    **{name: name for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf")},
    **{name: name for name in ("max", "min", "sup", "inf", "lim", "arg", "argmin", "argmax")},
})  # fmt: skip

RELATIONS = _spellings({
    "=": r"= \equiv",
    ":=": r":= \coloneqq \coloneq \triangleq \doteq \defeq", "=:": r"=: \eqqcolon",
    "<": "<", ">": ">", "<=": r"<= \le \leq \leqslant \leqq", ">=": r">= \ge \geq \geqslant \geqq",
    "!=": r"\ne \neq", "in": r"\in", "sim": r"\sim", "propto": r"\propto", ":": ":",
    "succ": r"\succ", "succeq": r"\succeq \succcurlyeq",
    "prec": r"\prec", "preceq": r"\preceq \preccurlyeq",
    "approx": r"\approx \simeq \cong \approxeq \lesssim \gtrsim \ll \gg \asymp",
    "to": r"\to \rightarrow \longrightarrow \mapsto", "gets": r"\gets \leftarrow \longleftarrow",
    "subset": r"\subset \subseteq \supset \supseteq \notin",
})  # fmt: skip
IMPLICATIONS = _commands("implies Rightarrow Longrightarrow therefore")
IMPOSED = "imposed"  # the font of an equals sign under "!" or "set"
UNREAD_LOGIC = _commands("exists nexists neg lnot lor vee mod pmod bmod")
EQUIVALENCES = _commands("iff Leftrightarrow Longleftrightarrow leftrightarrow")

# Longer phrases come first, since the first that matches is taken.
PROPERTIES = {
    r"positive[ -]*semi[ -]*definite|non-?negative[ -]definite|psd": "positive semidefinite",
    r"positive[ -]*definite|spd": "positive definite",
    r"negative[ -]*semi[ -]*definite": "negative semidefinite",
    r"negative[ -]*definite": "negative definite",
    r"(?:skew|anti)[ -]*symmetric": "skew-symmetric",
    r"invertible|non-?singular": "invertible",
    r"full column rank": "full column rank",
    r"full row rank": "full row rank",
    r"full[ -]rank": "full rank",
    r"strongly[ -]convex": "strongly convex",
    r"orthogonal|orthonormal": "orthogonal",
    **{word: word for word in ("symmetric", "hermitian", "unitary", "idempotent", "diagonal")},
    **{word: word for word in ("square", "convex", "smooth", "random", "positive", "nonnegative")},
}
