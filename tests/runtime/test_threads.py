import threading
from concurrent.futures import CancelledError

import pytest

from idiovox.runtime.batches import run_few
from idiovox.runtime.cache import NotCachedError, RecordingCache, cached_only
from idiovox.runtime.threads import in_threads, in_turn, loaded_once

PATIENCE = 60  # seconds, after which a thread that never came fails the test


@pytest.fixture(autouse=True)
def _two_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def test_items_run_together_and_keep_their_order():
    both = threading.Barrier(2, timeout=PATIENCE)

    def doubled(number):
        both.wait()
        return 2 * number

    assert in_threads(doubled, range(6)) == [0, 2, 4, 6, 8, 10]


def test_the_first_items_error_is_raised_even_if_it_comes_last():
    second_failed = threading.Event()

    def fail(name):
        if name == "second":
            second_failed.set()
        second_failed.wait(PATIENCE)
        raise ValueError(name)

    with pytest.raises(ValueError, match="first"):
        in_threads(fail, ["first", "second"])


def test_an_error_stops_the_windows_of_the_other_item():
    started, outcomes = threading.Event(), []

    def work(is_bad):
        if is_bad:
            started.wait(PATIENCE)
            raise ValueError("bad")
        started.set()
        try:
            in_turn(threading.Event().wait, [0.01] * 100 * PATIENCE)
        except CancelledError:
            outcomes.append("stopped")

    with pytest.raises(ValueError, match="bad"):
        in_threads(work, [True, False])
    assert outcomes == ["stopped"]


def test_two_threads_load_one_copy():
    @loaded_once(maxsize=1)
    def load(name):
        threading.Event().wait(0.05)
        return object()

    first, second = in_threads(load, ["network"] * 2)
    assert first is second


def test_threads_start_only_for_what_is_not_cached(tmp_path):
    def thread_of(key):
        RecordingCache(tmp_path / "recording").get("stage", key, dict)
        return threading.get_ident()

    work = [(1,), (2,)]
    with pytest.raises(NotCachedError), cached_only():
        run_few(thread_of, work)
    assert threading.get_ident() not in run_few(thread_of, work)
    assert run_few(thread_of, work) == [threading.get_ident()] * 2
