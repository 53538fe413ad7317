import joblib

from idiovox.runtime.threads import threads


def test_threads_are_a_workers_share_or_else_the_cores_that_we_may_use(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 77)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert threads() == 3
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert threads() == 77
