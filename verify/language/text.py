"""Trees as one line of plain text, for terminals and messages.

A report stores `assumes` in this spelling and `recheck` compares it, so it is part of the format.
"""

from verify.language.node import Node

_SUM, _PRODUCT, _ATOM = range(3)
_RELATIONS = {"equal": " = ", "le": " <= ", "lt": " < ", "and": " and ", "or": " or "}
_PROPERTIES = {"psd": "positive semidefinite", "pd": "positive definite", "integer": "an integer"}
_NAMES = {"trace": "tr", "expect": "E"}
MAX_LENGTH = 2000


def text(node: Node) -> str:
    return _Writer().write(node, _SUM)


class _Writer:
    def __init__(self) -> None:
        self.written: dict[Node, tuple[str, int]] = {}

    def write(self, node: Node, context: int) -> str:
        if node not in self.written:
            words, binding = self.spell(node)
            cut = words if len(words) <= MAX_LENGTH else words[:MAX_LENGTH] + " ..."
            self.written[node] = cut, binding
        words, binding = self.written[node]
        return words if binding >= context else f"({words})"

    def spell(self, node: Node) -> tuple[str, int]:
        match node.form:
            case "number", value:
                return str(value), _ATOM if value.denominator == 1 and value >= 0 else _PRODUCT
            case "size", size:
                return str(size), _PRODUCT if len(size.terms) == 1 else _SUM
            case "symbol" | "random" | "time", name, *_:
                # A bare prime would read as a transpose.
                return "{" + name + "}" if name.endswith("'") else name, _ATOM
            case "pi" | "identity" | "zeros", *_:
                return {"pi": "pi", "identity": "I", "zeros": "0"}[node.op], _ATOM
            case "unit", index, _:
                return f"e_{index}", _ATOM
            case "slot", _, offset, width:
                span = offset if width.constant == 1 else f"{offset}:{offset + width}"
                return f"I[:, {span}]", _ATOM
            case "add", *terms:
                return " + ".join(self.write(t, _SUM) for t in terms).replace(" + -", " - "), _SUM
            case "mul", *factors:
                product = "*".join(self.write(factor, _PRODUCT) for factor in factors)
                return "-" + product[3:] if product.startswith("-1*") else product, _PRODUCT
            case "transpose", matrix:
                return self.write(matrix, _ATOM) + "'", _ATOM
            case "inverse", matrix:
                return self.write(matrix, _ATOM) + "^-1", _PRODUCT
            case "power", base, exponent:
                raised = str(exponent) if str(exponent).isalnum() else f"({exponent})"
                if base.op == "inverse":
                    base, raised = base.args[0], "-" + raised
                return f"{self.write(base, _ATOM)}^{raised}", _PRODUCT
            case "norm" | "spectral", matrix:
                return f"|{self.write(matrix, _SUM)}|" + ("_2" * (node.op == "spectral")), _ATOM
            case "block", width, *blocks:
                cells = [self.write(block, _SUM) for block in blocks]
                rows = [", ".join(cells[i : i + width]) for i in range(0, len(cells), width or 1)]
                return f"[{'; '.join(rows)}]", _ATOM
            case "each", function, argument:
                return f"{function}({self.write(argument, _SUM)})", _ATOM
            case "apply" | "activate" | "path", name, order, *_, argument:
                return name + "'" * min(order, 9) + f"({self.write(argument, _SUM)})", _ATOM
            case "slope", name, order, low, high:
                return name + "'" * min(order, 9) + f" has slopes in [{low}, {high}]", _SUM
            case "invertible", matrix:
                return f"{matrix} {'!= 0' if matrix.is_scalar else 'is invertible'}", _SUM
            case "not", statement:
                return f"not {self.write(statement, _ATOM)}", _SUM
            case op, *parts if op in _RELATIONS:
                return _RELATIONS[op].join(self.write(part, _SUM) for part in parts), _SUM
            case op, term if op in _PROPERTIES:
                return f"{self.write(term, _SUM)} is {_PROPERTIES[op]}", _SUM
        arguments = (self.write(a, _SUM) if isinstance(a, Node) else str(a) for a in node.args)
        return f"{_NAMES.get(node.op, node.op)}({', '.join(arguments)})", _ATOM
