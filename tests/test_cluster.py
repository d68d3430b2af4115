import logging
import os

import numpy as np
import pandas as pd
import pytest

from analysis.cache import map_cached
from analysis.cli import main
from analysis.prediction.cross_validation import score_regressors
from analysis.prediction.problem import Folds, Problem

distributed = pytest.importorskip("distributed", reason="The extra dask is not installed.")


def test_a_local_cluster_gives_identical_results(tmp_path, monkeypatch):
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    problem = Problem(
        features, pd.DataFrame({"tfd": features["a"] ** 2}), pd.Series(np.arange(200) // 5)
    )
    here = score_regressors([problem], ["lr", "gbdt", "rf"], Folds())
    monkeypatch.setenv("GAZE_ANALYSIS_CACHE", str(tmp_path))
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        monkeypatch.setenv("GAZE_ANALYSIS_SCHEDULER", cluster.scheduler_address)
        there = score_regressors([problem], ["lr", "gbdt", "rf"], Folds())
        (record,) = map_cached(logging.makeLogRecord, [{"dict": {}}], "test")
        assert record.process != os.getpid()
        address = cluster.scheduler_address
    pd.testing.assert_frame_equal(here, there, check_exact=True)
    monkeypatch.setattr("analysis.cache.SECONDS_TO_CONNECT", 1)
    assert main(["run", "example", "--scheduler", address, "--out", str(tmp_path)]) == 2
