"""How many claims `check` decides and how fast, beside SymPy by explicit entries."""

import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from multiprocessing import get_context
from typing import Any

import sympy as sp
from sympy import Determinant, Inverse, MatAdd, MatMul, Trace

from benchmarks import wide_claims
from benchmarks.matrix_claims import Case, cases
from derivations import Gradient
from verify import check

PEER_SECONDS = 5
n = sp.Symbol("n", integer=True, positive=True)


def as_claim(case: Case) -> tuple[Any, Any, Any]:
    if case.kind == "identity":
        return case.lhs, case.rhs, case.assuming
    return Gradient(case.f, case.X), case.expected, case.assuming


def timed(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    started = time.process_time()
    return function(*args), time.process_time() - started


def large_claims() -> Iterator[tuple[str, Any, Any]]:
    M = [sp.MatrixSymbol(f"M{i}", n, n) for i in range(201)]
    factors, terms, last = M[:50], M[:200], M[200]
    product, sums = MatMul(*factors), [factor + last for factor in factors]
    yield "inverse of 50 factors", Inverse(product), MatMul(*map(Inverse, factors[::-1]))
    yield "the same in the wrong order", Inverse(product), MatMul(*map(Inverse, factors))
    yield "determinant of 50 factors", Determinant(product), sp.Mul(*map(Determinant, factors))
    yield "trace of 50 sums, rotated", Trace(MatMul(*sums)), Trace(MatMul(*sums[1:], sums[0]))
    yield "gradient through 50 factors", Gradient(Trace(product), M[0]), MatMul(*M[1:50]).T
    yield "200 terms distributed", MatMul(last, MatAdd(*terms)), MatAdd(*(last * T for T in terms))
    yield (
        "the same with one left out",
        MatMul(last, MatAdd(*terms)),
        MatAdd(*(last * T for T in terms[1:])),
    )
    yield "trace of 200 terms", Trace(MatAdd(*terms)), sp.Add(*map(Trace, terms))


def by_entries(name: str) -> bool:
    """What stock SymPy can do: one size, 2, with every entry written out."""
    case = next(case for case in cases(dict.fromkeys("nmkp", 2)) if case.name == name)
    symbols = (case.lhs - case.rhs).atoms(sp.MatrixSymbol)
    entries = {
        S: sp.ImmutableMatrix(*S.shape, sp.symbols(f"{S}:{S.rows * S.cols}")) for S in symbols
    }
    difference = sp.Matrix([(case.lhs - case.rhs).xreplace(entries).doit()])
    return difference.applyfunc(sp.cancel).is_zero_matrix


def peer_seconds(name: str) -> str:
    with get_context("fork").Pool(1) as pool:
        try:
            return f"{pool.apply_async(timed, (by_entries, name)).get(PEER_SECONDS)[1]:.2f}"
        except get_context().TimeoutError:
            return f"over {PEER_SECONDS}"


def wide_corpus() -> None:
    rows = defaultdict(list)
    for _, family, truth, build in wide_claims.CASES:
        statement, assuming = build()
        result, spent = timed(check, statement, None, assuming)
        is_right = result.verdict == ("proved" if truth else "refuted")
        for key in (family, "all"):
            rows[key].append((is_right, result.verdict == "undecided", 1000 * spent))
    print("\n| Wide corpus | Claims | Right | Undecided | Median ms | Slowest ms |")
    print("|---|---|---|---|---|---|")
    for key in sorted(rows, key="all".__eq__):
        right, undecided, times = zip(*rows[key], strict=True)
        counts = f"{len(times)} | {sum(right)} | {sum(undecided)}"
        print(f"| {key} | {counts} | {statistics.median(times):.0f} | {max(times):.0f} |")


def main() -> None:
    check(Trace(sp.Identity(n)), n)  # so that no claim pays for the imports
    seconds, outcomes = {}, Counter[tuple[bool, str]]()
    for case in cases():
        result, seconds[case.name] = timed(check, *as_claim(case))
        outcomes[case.truth, result.verdict.value] += 1
    print("| Corpus | Proved | Refuted | Undecided |\n|---|---|---|---|")
    for truth in (True, False):
        counts = (outcomes[truth, verdict] for verdict in ("proved", "refuted", "undecided"))
        print(f"| {'true' if truth else 'false'} claims |", " | ".join(map(str, counts)), "|")
    print("\n| Claim | Seconds, all sizes | SymPy seconds, size 2 |\n|---|---|---|")
    print(f"| the whole corpus | {sum(seconds.values()):.2f} | |")
    print(f"| its median claim | {statistics.median(seconds.values()):.4f} | |")
    for name in ("woodbury", "push_through", "hua", "sylvester"):
        print(f"| {name} | {seconds[name]:.4f} | {peer_seconds(name)} |")
    for name, lhs, rhs in large_claims():
        result, spent = timed(check, lhs, rhs)
        print(f"| {name}: {result.verdict} | {spent:.2f} | |")
    wide_corpus()


if __name__ == "__main__":
    main()
