import numpy as np
import pytest

from benchmarks.calibration_reference import section_4
from solvers import ConvergenceError, calibrate


def minima(**settings):
    fit = calibrate(**vars(section_4()), restarts=4, **settings)
    return np.array([[one.objective, *one.W.flat, *one.V.flat] for one in fit.minima])


def test_answer_does_not_depend_on_the_workers():
    assert np.array_equal(minima(n_jobs=2), minima())


def test_answer_depends_on_the_seed():
    assert not np.array_equal(minima(seed=1), minima())


def test_restarts_run_on_a_dask_cluster(local_dask):
    with local_dask():
        found = minima(n_jobs=-1)
    assert np.array_equal(found, minima())


def test_minima_are_distinct_and_sorted():
    objectives = minima()[:, 0]
    assert len(objectives) > 2
    assert (np.diff(objectives) > 0.01).all()


def test_mirror_images_with_one_objective_are_two_minima():
    fit = calibrate([1, -1], [100, 100], beta=1, b=0, theta_w=7, theta_v=1, alpha=1, restarts=5)
    assert sorted(round(one.V.item(), 3) for one in fit.minima) == [-4.908, 4.908]


def test_no_run_converges():
    with pytest.raises(ConvergenceError, match="None of 4 starts") as caught:
        minima(max_iter=2)
    assert caught.value.last.iterations == 2
