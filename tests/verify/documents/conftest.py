import pytest

from verify.documents.reading import read_steps
from verify.documents.verdicts import decide_step
from verify.read.documents.files import read_document


@pytest.fixture
def read(tmp_path):
    def reading(text, given=(), name="paper.tex"):
        (tmp_path / name).write_text(text.strip("\n"), encoding="utf-8")
        return read_steps(read_document(tmp_path / name).passages, given)

    return reading


@pytest.fixture
def outcomes(read):
    return lambda *args, **kwargs: [decide_step(step) for step in read(*args, **kwargs).steps]


@pytest.fixture
def verdicts(outcomes):
    return lambda *args, **kwargs: [str(o.result.verdict) for o in outcomes(*args, **kwargs)]
