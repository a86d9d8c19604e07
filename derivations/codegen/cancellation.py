"""Find the sums in generated code whose rounding a logarithm or a division would magnify."""

import re
from collections.abc import Sequence
from functools import cache

from derivations.codegen.program import merged
from derivations.operators.arrays import Code

_SUMS = {"{} + {}": "checked_sum({}, {})", "{} - {}": "checked_sum({}, -{})"}
_PRODUCTS = "{} * {}", "{} / {}", "{} ** {}", "-{}", "np.abs({})", "np.sqrt({})"
_POSITIVE = re.compile(r"[\d.]+$|np\.(exp|abs|sqrt|cosh)\(|.*(expit|erfc|\*\* 2$)")
_FUNCTION = re.compile(r"np\.(exp|log|sqrt|sin|cos|tan)|.*special\.|.*cosh")


def check_cancellation(results: Sequence[Code]) -> None:
    """Change each such sum into a call of `checked_sum`."""
    steps, suspects = list(merged(results)), set[Code]()

    @cache
    def is_positive(code: Code) -> bool:
        if code.template == "{} ** {}" and code.children()[1].template == "2":
            return True
        if code.view or code.template.startswith(("{} + ", "{} * ", "{} / ", "{} @ ", "{}.sum")):
            return all(map(is_positive, code.children()))
        return bool(_POSITIVE.match(code.template))

    @cache
    def has_function(code: Code) -> bool:
        """Without one, a sum cancels only where its value is sensitive to the arguments too."""
        varying_power = code.template == "{} ** {}" and not is_positive(code.children()[1])
        found = varying_power or _FUNCTION.match(code.template)
        return bool(found) or any(map(has_function, code.children()))

    @cache
    def inspect(code: Code) -> bool:
        """Note the sums among the factors of `code`, and say whether one factor is a sigmoid."""
        if code.template in _SUMS and has_function(code) and not is_positive(code):
            suspects.add(code)
        if code.view or code.template in (*_SUMS, *_PRODUCTS):
            return any(list(map(inspect, code.children())))
        return "expit" in code.template or "np.clip" in code.template

    for code in steps:
        if code.template in ("np.log({})", "np.log1p({})", "{} ** {}"):
            if code.template != "{} ** {}" or not code.children()[1].template.isdigit():
                inspect(code.children()[0])
        # A sigmoid in a divisor may stand for a sum that cancelled, and its numerator then does.
        elif code.template == "{} / {}" and inspect(code.children()[1]):
            inspect(code.children()[0])
        if code.template == "np.log1p({})" and has_function(code.children()[0]):
            suspects.update([] if is_positive(code.children()[0]) else [code])
    for code in suspects:
        code.template = _SUMS.get(code.template, "np.log1p(checked_sum({}, 1, first=True))")
