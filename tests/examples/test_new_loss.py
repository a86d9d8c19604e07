import runpy
from pathlib import Path

from examples import new_loss


def test_the_fit_recovers_the_matrix_despite_outliers():
    assert runpy.run_path(new_loss.__file__, run_name="__main__")["error"] < 0.03
    assert len(Path(new_loss.__file__).read_text().splitlines()) < 30
