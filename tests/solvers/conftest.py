from contextlib import contextmanager

import joblib
import pytest


@pytest.fixture
def local_dask():
    """A context in which joblib uses a Dask cluster in this process, which must get some work."""
    from distributed import Client, LocalCluster

    @contextmanager
    def context():
        # Plain TCP, which no proxy setting affects. Dask opens a status port even with no
        # dashboard, and would take 8787 unless it is given a free one.
        cluster = LocalCluster(
            n_workers=1, processes=False, protocol="tcp", host="127.0.0.1",
            dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False},
        )  # fmt: skip
        with cluster, Client(cluster) as client, joblib.parallel_config("dask"):
            yield
            assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1] > 0

    return context
