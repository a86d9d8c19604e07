"""The `lemmacheck` command. Each subcommand imports what it needs, so that `--help` is quick."""

import io
import os
import signal
import sys
import threading
import traceback
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from verify import __version__
from verify.errors import InputError, describe

if TYPE_CHECKING:
    from verify.report.entries import Audit

AS_EXPECTED, FAILED, ERROR = 0, 1, 2
_CACHES = "MPLCONFIGDIR", "XDG_CACHE_HOME", "HYPOTHESIS_STORAGE_DIRECTORY"


class _Stopped(KeyboardInterrupt):
    """A signal asked the command to end. Its number is the argument."""


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _signals_as_interrupts():
            return AS_EXPECTED if options.run(options) else FAILED
    except (InputError, OSError) as error:
        print(f"lemmacheck: error: {error}", file=sys.stderr)
        return ERROR
    except KeyboardInterrupt as stop:
        print("lemmacheck: interrupted", file=sys.stderr)
        return 128 + (stop.args[0] if isinstance(stop, _Stopped) else signal.SIGINT)
    except BaseException as error:  # Python would exit with 1, which here is a finding.
        traceback.print_exc()
        print(f"lemmacheck: crashed: {describe(error)}", file=sys.stderr)
        return ERROR


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind as Ctrl-C does, which stops the workers and removes drafts."""

    def stop(number: int, _frame: object) -> None:
        raise _Stopped(number)

    numbers = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    allowed = threading.current_thread() is threading.main_thread()
    numbers = [n for n in numbers if allowed and signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="lemmacheck",
        description="Audit a paper's matrix algebra, and report what holds.",
        epilog="Exit status: 0 all is as expected; 1 a step is refuted, a verdict differs from its "
        "expectation, or a check failed; 2 bad usage or input, or a crash.",
    )
    parser.add_argument("--version", action="version", version=f"lemmacheck {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: object, purpose: str) -> ArgumentParser:
        subparser = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        subparser.set_defaults(run=run)
        return subparser

    audit = command("audit", _audit, "decide every claim of a paper, and write the report")
    audit.add_argument(
        "papers",
        nargs="*",
        metavar="PAPER",
        help="a paper's source (.tex, .md or .ipynb), a .py file that sets CLAIMS or PROBLEMS, or "
        "a built-in paper: contraction, linear-networks (default: both of these)",
    )
    audit.add_argument(
        "--given",
        action="extend",
        nargs="+",
        default=[],
        metavar="LATEX",
        help="what holds throughout a paper's source, such as 'S \\succ 0'; may be repeated",
    )
    audit.add_argument(
        "--out",
        type=Path,
        default=Path("reports"),
        metavar="DIR",
        help="the report's folder (default: ./reports)",
    )
    audit.add_argument(
        "--only",
        action="append",
        metavar="GLOB",
        help="only the claims with such a label or id; may be repeated. A full report in DIR "
        "is kept, and this one goes to DIR/partial",
    )
    check = command("check", _check, "decide one formula that is written in LaTeX")
    check.add_argument("formula", metavar="LATEX", help="put -- before one that starts with -")
    check.add_argument(
        "--given",
        action="extend",
        nargs="+",
        default=[],
        metavar="LATEX",
        help="a shape, a definition or a property; may be repeated",
    )
    check.add_argument("--preamble", default="", metavar="LATEX", help="definitions of macros")
    regenerate = command("regenerate", _regenerate, "write the solvers' kernels from the formulas")
    regenerate.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE.py",
        help="a file that sets PROBLEMS (default: the built-in works)",
    )
    regenerate.add_argument("--out", type=Path, metavar="DIR", help="the folder for its modules")
    regenerate.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a kernel would change"
    )
    recheck = command("recheck", _recheck, "replay a report's evidence, with no search")
    recheck.add_argument("report", type=Path, metavar="DIR/report.json")
    return parser


def _audit(options: Namespace) -> bool:
    from verify.audit.earlier import FILE, read_earlier, sealed
    from verify.audit.fingerprint import installation
    from verify.audit.workers import collect_garbage_seldom, default_environment
    from verify.read.documents.files import SUFFIXES
    from verify.report.files import write_report
    from verify.report.terminal import summary

    # --given takes several values, so it also takes the name of a paper that follows them.
    options.papers += [name for name in options.given if name.lower().endswith(SUFFIXES)]
    options.given = [latex for latex in options.given if latex not in options.papers]
    is_source = {Path(paper).suffix.lower() in SUFFIXES for paper in options.papers}
    if len(is_source) > 1:
        raise InputError("audit a paper's source apart from files of claims and built-in papers")
    if options.given and not any(is_source):
        raise InputError("--given needs a paper's source: a .tex, .md or .ipynb file")
    _check_writable(options.out)
    collect_garbage_seldom()
    secret = installation()
    earlier = read_earlier(options.out, secret)
    with (
        TemporaryDirectory(prefix="lemmacheck-") as scratch,
        # Libraries' caches would otherwise stay behind, in the home or the current folder.
        default_environment(dict.fromkeys(_CACHES, scratch)),
    ):
        audit = (_audit_sources if any(is_source) else _audit_claims)(options, earlier)
    print(summary(audit, write_report(audit, options.out, {FILE: sealed(audit, secret)})))
    return audit.passed


def _audit_sources(options: Namespace, earlier: "Audit") -> "Audit":
    from verify.audit.documents import audit_documents, load_documents
    from verify.report.files import report_folder

    documents = load_documents(options.papers, options.given, options.only)
    report_folder([d.heading for d in documents], bool(options.only), options.out)  # fails early
    return audit_documents(documents, earlier)


def _audit_claims(options: Namespace, earlier: "Audit") -> "Audit":
    from verify.audit.paper import BUILT_IN, load_papers, select
    from verify.audit.run import run_audit
    from verify.report.files import report_folder

    origins = options.papers or list(BUILT_IN)
    papers = load_papers(origins)
    if options.only:
        papers = select(papers, options.only)
    partial = bool(options.only) or set(origins) < BUILT_IN.keys()
    report_folder([paper.heading for paper in papers], partial, options.out)  # fails early
    return run_audit(papers, partial, earlier)


def _check(options: Namespace) -> bool:
    from verify.formulas import decide_latex

    result = decide_latex(options.formula, options.given, options.preamble)
    print(result)
    return bool(result)


def _check_writable(folder: Path) -> None:
    """Raises before the audit starts if its report could not be written."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write the report: {existing} is not a writable folder")


def _regenerate(options: Namespace) -> bool:
    from derivations.codegen import RegenerationError, regenerate

    if (options.file is None) != (options.out is None):
        raise InputError("give FILE.py and --out DIR together, or neither")
    try:
        changed = _regenerate_file(options) if options.file else regenerate(check=options.check)
    except RegenerationError as error:
        raise InputError(str(error)) from error
    for path in changed:
        print("differs from its formulas:" if options.check else "regenerated:", path)
    if not changed:
        print("The generated kernels are up to date.")
    return not (options.check and changed)


def _regenerate_file(options: Namespace) -> list[Path]:
    from derivations.codegen.regeneration import regenerate_file
    from verify.audit.isolation import Isolation
    from verify.audit.paper import problems_of
    from verify.audit.user_file import run_file

    file, folder = options.file, options.out.absolute()
    with Isolation(file).active():
        if not (problems := problems_of(run_file(file), str(file))):
            raise InputError(f'{file} must set PROBLEMS, as {{"ridge": problem}}')
        try:
            return regenerate_file(problems, file.name, folder, options.check)
        except (NotImplementedError, ValueError) as error:
            raise InputError(f"{file}: {error}") from error


def _recheck(options: Namespace) -> bool:
    from verify.audit.recheck import recheck

    outcome = recheck(options.report / "report.json" if options.report.is_dir() else options.report)
    print(outcome)
    return not outcome.failures
