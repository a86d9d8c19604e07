import os
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp

from derivations.codegen import (
    Kernel,
    Kernels,
    RegenerationError,
    RowSum,
    compile_kernel,
    regenerate,
    regeneration,
    registry,
)

n = sp.Symbol("n", integer=True, positive=True)
A, x = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("x", n, 1)


def kernels():
    return [Kernel("image", 'Quotes """ and \\ stay text.', [A, x], {"y": A * x})]


@pytest.fixture
def directory(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "declared", lambda: {"small": Kernels("One kernel.", kernels)})
    regenerate(directory=tmp_path)
    return tmp_path


def test_a_second_run_changes_nothing(directory):
    assert regenerate(directory=directory) == []


def test_edited_deleted_and_stale_files_are_named_and_mended(directory):
    before = {path: path.read_bytes() for path in directory.iterdir()}
    faulty = [directory / name for name in ("_runtime.py", "old.py", "small.py")]
    faulty[0].unlink()
    faulty[1].write_bytes(b"")
    faulty[2].write_bytes(b"\xff")
    assert regenerate(check=True, directory=directory) == faulty
    assert faulty[2].read_bytes() == b"\xff"
    assert regenerate(directory=directory) == faulty
    assert {path: path.read_bytes() for path in directory.iterdir()} == before


def test_an_installed_package_is_never_written_to(tmp_path, monkeypatch):
    monkeypatch.setattr(regeneration, "ROOT", tmp_path)
    with pytest.raises(RegenerationError, match="only be checked"):
        regenerate()


def test_another_hash_seed_gives_the_same_bytes_and_never_imports_solvers():
    script = (
        "import sys; from derivations.codegen import regenerate; "
        "print(regenerate(check=True), 'solvers' in sys.modules)"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "12345"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == "[] False"


def test_a_kernel_keeps_its_doc_and_names_a_misshapen_argument():
    image = compile_kernel(kernels()[0])
    assert image.__doc__.startswith('Quotes """ and \\ stay text.')
    with pytest.raises(ValueError, match=r"x has shape \(2, 1\), but needs 1 axes"):
        image(np.eye(2), np.ones((2, 1)))


def test_a_sum_over_rows_is_one_matrix_product():
    gram = compile_kernel(Kernel("gram", "", [x], {"G": RowSum(x * x.T)}, per_row=[x]))
    assert "G = x.T @ x\n" in gram.source
