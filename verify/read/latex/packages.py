"""The macros of common packages, as far as they bear on meaning, written as their definitions."""

# What authors so often define in one way that it is taken for granted. A preamble overrides it.
USUAL = r"""
\def\R{\mathbb{R}} \def\RR{\mathbb{R}} \def\reals{\mathbb{R}} \def\E{\mathbb{E}}
\NewDocumentCommand\norm{s o m}{\lVert #3\rVert} \NewDocumentCommand\abs{s o m}{\lvert #3\rvert}
\def\nicefrac#1#2{\frac{#1}{#2}} \def\sfrac#1#2{\frac{#1}{#2}}
\def\sp{^} \def\sb{_} \def\bgroup{} \def\egroup{}
"""

_PHYSICS = r"""
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\{#1\}}} \let\quantity\qty
\def\pqty#1{(#1)} \def\bqty#1{[#1]} \def\Bqty#1{\{#1\}} \def\vqty#1{\lvert #1\rvert}
\let\absolutevalue\abs
\NewDocumentCommand\vb{s m}{\mathbf{#2}} \let\vectorbold\vb
\NewDocumentCommand\va{s m}{\vec{\mathbf{#2}}} \NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}}
\def\vdot{\cdot} \def\dotproduct{\cdot} \def\grad{\nabla} \def\gradient{\nabla}
\NewDocumentCommand\dd{o}{\mathrm{d}\IfValueT{#1}{^{#1}}} \let\differential\dd
\NewDocumentCommand\pdv{s o m g g}{\IfValueTF{#4}
  {\IfValueTF{#5}{\frac{\partial^2 #3}{\partial #4\partial #5}}
    {\frac{\partial\IfValueT{#2}{^{#2}}#3}{\partial #4\IfValueT{#2}{^{#2}}}}}
  {\frac{\partial\IfValueT{#2}{^{#2}}}{\partial #3\IfValueT{#2}{^{#2}}}}}
\let\partialderivative\pdv \let\dv\pdv \let\derivative\pdv
\NewDocumentCommand\comm{s m m}{(#2 #3 - #3 #2)} \let\commutator\comm
\NewDocumentCommand\acomm{s m m}{(#2 #3 + #3 #2)} \let\anticommutator\acomm
\NewDocumentCommand\ip{s m g}{\langle #2, \IfValueTF{#3}{#3}{#2}\rangle} \let\innerproduct\ip
\NewDocumentCommand\mqty{s g d() d[] d||}{\IfValueTF{#5}{\begin{vmatrix}#5\end{vmatrix}}
  {\begin{matrix}\IfValueT{#2}{#2}\IfValueT{#3}{#3}\IfValueT{#4}{#4}\end{matrix}}}
\let\matrixquantity\mqty \let\pmqty\mqty \let\bmqty\mqty \let\smqty\mqty
\def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}} \let\mdet\vmqty
\def\flatfrac#1#2{\frac{#1}{#2}} \NewDocumentCommand\qq{s m}{\quad\text{#2}\quad}
\def\qc{,\quad} \def\qand{\qq{and}} \def\qif{\qq{if}} \def\qfor{\qq{for}} \def\qwhere{\qq{where}}
"""

_COMMATH = r"""
\def\dif{\mathrm{d}} \def\Dif{\mathrm{D}}
\NewDocumentCommand\pd{o m m}
  {\frac{\partial\IfValueT{#1}{^{#1}}#2}{\partial #3\IfValueT{#1}{^{#1}}}}
\let\tpd\pd \let\dpd\pd \let\od\pd \let\tod\pd \let\dod\pd
\def\md#1#2#3#4#5#6{\frac{\partial^{#2}#1}{\partial #3^{#4}\partial #5^{#6}}}
\newcommand\del[2][]{(#2)} \newcommand\sbr[2][]{[#2]} \newcommand\cbr[2][]{\{#2\}}
\let\envert\abs \let\enVert\norm
"""

PACKAGES = {"physics": _PHYSICS, "commath": _COMMATH}
