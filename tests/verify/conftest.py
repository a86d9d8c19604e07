from pathlib import Path

import pytest

from verify.audit.paper import load_papers
from verify.audit.run import run_audit
from verify.report.files import write_report


@pytest.fixture(scope="session")
def sample_file():
    return str(Path(__file__).with_name("sample_paper.py"))


@pytest.fixture(scope="session")
def sample_audit(sample_file):
    return run_audit(load_papers([sample_file]))


@pytest.fixture(scope="session")
def sample_report(sample_audit, tmp_path_factory):
    """The folder of the sample paper's report. Tests copy it before they change it."""
    return write_report(sample_audit, tmp_path_factory.mktemp("sample")).parent
