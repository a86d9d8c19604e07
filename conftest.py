"""Plain `pytest` regenerates the kernels, audits both papers and writes the reports.

The first test that asks for the `audit` fixture decides every selected claim, on all cores. The
outcome goes into a file, so that xdist's other workers, and its controller, decide nothing again.
"""

import pickle
import shutil
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import pytest
from filelock import FileLock

from verify.audit.paper import BUILT_IN, keep, load_papers
from verify.errors import InputError

SHARED = pytest.StashKey[Path]()
CLOSING_LINES = pytest.StashKey[list[str]]()
OF_THE_TEST_EXTRA = "dask", "distributed", "pandas", "playwright", "sklearn", "xdist"


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """With no arguments, `pytest` shares the test files among the cores, if xdist is there."""
    plain = not config.invocation_params.args and not is_worker(config)
    if plain and config.pluginmanager.hasplugin("xdist") and config.option.numprocesses is None:
        config.option.numprocesses, config.option.dist = "auto", "loadfile"
        config.option.loadscopereorder = False  # It would leave the few slow tests to the end.


def pytest_configure(config):
    config.stash[CLOSING_LINES] = []
    if is_worker(config):
        config.stash[SHARED] = Path(config.workerinput["audit_file"])
    else:
        folder = mkdtemp(prefix="lemmacheck-")
        config.add_cleanup(lambda: shutil.rmtree(folder))
        config.stash[SHARED] = Path(folder, "audit.pickle")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["audit_file"] = str(node.config.stash[SHARED])


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Before collection, which imports the kernels, and before xdist starts its workers."""
    config = session.config
    if not is_worker(config):
        from derivations.codegen import regenerate

        config.stash[CLOSING_LINES] += [f"regenerated: {path}" for path in regenerate()]


@contextmanager
def skipping_without_extras(node):
    """Skips where a package of the extra is missing. Any other failed import stays an error."""
    try:
        yield
    except (ModuleNotFoundError, pytest.Collector.CollectError) as error:
        missing = getattr(error, "name", None) or getattr(error.__cause__, "name", None)
        if missing not in OF_THE_TEST_EXTRA:
            raise
        pytest.skip(f'{node.nodeid} needs {missing}: pip install -e ".[test]"')


class Module(pytest.Module):
    def collect(self):
        with skipping_without_extras(self):
            return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return Module.from_parent(parent, path=module_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    with skipping_without_extras(item):
        return (yield)


def pytest_generate_tests(metafunc):
    """A test with a `claim` argument runs once for each claim, under the claim's labels."""
    if "claim" in metafunc.fixturenames and "audit" in metafunc.fixturenames:
        claims = [(paper.heading.id, claim) for paper in built_in() for claim in paper.claims]
        names = [f"{p}-" + "+".join(dict.fromkeys([c.id, *c.labels])) for p, c in claims]
        metafunc.parametrize("claim", [(paper, c.id) for paper, c in claims], ids=names)


@pytest.fixture(scope="session")
def audit(request):
    """The audit of the selected claims; of all, if a selected test names no claim."""
    from verify.audit.run import run_audit

    shared = request.config.stash[SHARED]
    with FileLock(shared.with_suffix(".lock")):
        if not shared.exists():
            users = [item for item in request.session.items if "audit" in item.fixturenames]
            wanted = {item.callspec.params["claim"] for item in users if names_a_claim(item)}
            papers = built_in()
            partial = all(map(names_a_claim, users))
            if partial:
                papers = keep(papers, lambda paper, claim: (paper.heading.id, claim.id) in wanted)
            shared.write_bytes(pickle.dumps(run_audit(papers, partial)))
    return pickle.loads(shared.read_bytes())


def pytest_sessionfinish(session, exitstatus):
    config, shared = session.config, session.config.stash[SHARED]
    if is_worker(config) or not shared.exists() or exitstatus == pytest.ExitCode.INTERRUPTED:
        return
    from verify.report.files import write_report
    from verify.report.terminal import summary

    audit = pickle.loads(shared.read_bytes())
    folder = config.rootpath / "reports" / ("partial" if audit.partial else "")
    try:
        config.stash[CLOSING_LINES].append(summary(audit, write_report(audit, folder)))
    except InputError as error:
        config.stash[CLOSING_LINES].append(f"No report was written: {error}")
        session.exitstatus = exitstatus or pytest.ExitCode.USAGE_ERROR


def pytest_terminal_summary(terminalreporter, config):
    if lines := config.stash[CLOSING_LINES]:
        terminalreporter.section("lemmacheck")
        terminalreporter.write_line("\n".join(lines))


@cache
def built_in():
    return load_papers(list(BUILT_IN))


def is_worker(config):
    return hasattr(config, "workerinput")


def names_a_claim(item):
    return "claim" in item.fixturenames
