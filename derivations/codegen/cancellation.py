"""Find the sums in generated code whose rounding a logarithm or a division would magnify."""

import re
from collections.abc import Sequence
from functools import cache

from derivations.codegen.program import merged
from derivations.operators.arrays import Code

_SUMS = {"{} + {}": "{}, {}", "{} - {}": "{}, -{}"}
_PRODUCTS = "{} * {}", "{} / {}", "{} ** {}", "-{}", "np.abs({})", "np.sqrt({})"
# So many of a numerator's sums are checked, from the outermost.
MAX_SUMS = 4
_POSITIVE = re.compile(r"[\d.]+$|np\.(exp|abs|sqrt|cosh)\(|.*(expit|erfc|\*\* 2$)")
_FUNCTION = re.compile(r"np\.(exp|log|sqrt|sin|cos|tan)|.*special\.|.*cosh")


def _varies(code: Code) -> bool:
    """Whether the code is more than a number or a size."""
    return not re.fullmatch(r"[\d.]+|np\.float64\(\{}\)", code.template)


def check_cancellation(results: Sequence[Code]) -> None:
    """Add a call of `checked_sum` for each such sum."""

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
    def factors(code: Code) -> tuple[Code, ...]:
        """The code, and all that it is made of by arithmetic alone."""
        inside = code.children() if code.view or code.template in (*_SUMS, *_PRODUCTS) else ()
        return tuple(dict.fromkeys([code, *(part for child in inside for part in factors(child))]))

    def sums(code: Code) -> list[Code]:
        found = (part for part in factors(code) if part.template in _SUMS)
        return [total for total in found if has_function(total) and not is_positive(total)]

    def divides(code: Code) -> bool:
        return any(f.template == "{} / {}" and _varies(f.children()[1]) for f in factors(code))

    changes: dict[Code, tuple[str, tuple]] = {}
    for code in sorted(merged(results), key=lambda code: -code.serial):
        template, args = code.template, code.children()
        if template in _SUMS and code not in changes and has_function(code) and divides(code):
            changes[code] = f"checked_sum({_SUMS[template]}, if_huge=True)", code.args
        elif template == "np.log1p({})" and has_function(args[0]) and not is_positive(args[0]):
            changes[code] = "np.log1p(checked_sum({}, 1, {}))", code.args * 2
        elif template == "{} / {}" and _varies(args[1]):
            divisor, operands = "{}", args[1:]
            for total in sums(args[0])[:MAX_SUMS]:
                divisor = f"checked_sum({_SUMS[total.template]}, {divisor}, if_tiny=True)"
                operands = total.children() + operands
            changes[code] = f"{{}} / {divisor}", (args[0], *operands)
        is_root = template == "{} ** {}" and not args[1].template.isdigit()
        if is_root or template in ("np.log({})", "np.log1p({})", "{} / {}"):
            for total in sums(args[template == "{} / {}"]):
                changes[total] = f"checked_sum({_SUMS[total.template]})", total.args
    for code, change in changes.items():
        code.template, code.args = change
