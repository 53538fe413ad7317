"""A kill, a full disk, or another process: the library is as it was, or as it should become."""

import gc
import itertools
import multiprocessing
import os
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

import idiovox
from idiovox.errors import InputError
from idiovox.library import Library, database

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="forks, to start many processes quickly"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
SHORT = "time=0-6"


@pytest.fixture(autouse=True)
def _analysed(files):
    """Children then need only the cache; threads of the networks don't survive a fork."""
    for path in vars(files).values():
        idiovox.analyze(path, select=SHORT)


def started(function, *arguments):
    gc.collect()  # in a child, garbage that owns threads would wait for them for ever
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    return process


def exit_code(process):
    process.join(600)
    process.kill()
    return process.exitcode


def contents(library):
    library.speakers()
    with closing(sqlite3.connect(library.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = ("recordings", "audio", "transcripts", "analyses", "profiles", "sketches")
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def on_connect(patch, prepare):
    connect = database._connect

    def prepared(path):
        prepare(db := connect(path))
        return db

    patch.setattr(database, "_connect", prepared)


@pytest.mark.parametrize("action", ["enroll", "remove"])
def test_a_kill_before_any_statement_that_writes(library, files, action):
    def work(countdown):
        def count(statement):
            if statement.startswith(("INSERT", "DELETE", "COMMIT")) and next(steps) == countdown:
                os.kill(os.getpid(), signal.SIGKILL)

        def prepare(db):
            db.execute("PRAGMA cache_size = 1")  # so that changes reach the file before the commit
            db.set_trace_callback(count)

        steps = itertools.count()
        on_connect(pytest.MonkeyPatch(), prepare)
        if action == "enroll":
            library.enroll("anna", files.again, select=SHORT)
        else:
            library.remove("cleo")

    if action == "remove":
        library.enroll("cleo", files.beth.with_suffix(".txt"))
    before = contents(library)
    for countdown in itertools.count():
        if (code := exit_code(started(work, countdown))) == 0:
            break
        assert code == -signal.SIGKILL
        assert contents(library) == before
    assert countdown > 4
    assert contents(library) != before


def limit_files(size, on_reaching_it):
    import resource

    signal.signal(signal.SIGXFSZ, on_reaching_it)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_kill_in_the_middle_of_a_commit(library, files):
    def work():
        limit_files(size + 100_000, signal.SIG_DFL)
        library.enroll("anna", files.again, select=SHORT)

    before, size = contents(library), library.path.stat().st_size
    assert exit_code(started(work)) == -signal.SIGXFSZ
    assert library.path.stat().st_size > size
    assert contents(library) == before


@pytest.mark.parametrize("size", [1000, 20_000, 60_000])
def test_a_kill_while_the_file_is_made(tmp_path, files, size):
    def work():
        limit_files(size, signal.SIG_DFL)
        library.enroll("anna", files.anna.with_suffix(".txt"))

    library = Library(tmp_path / "new.sqlite")
    assert exit_code(started(work)) == -signal.SIGXFSZ
    assert library.speakers() == []
    assert library.enroll("anna", files.anna.with_suffix(".txt")).recordings == 1


@pytest.mark.parametrize("spare_pages", [0, 10, 25])
def test_a_full_disk(library, files, spare_pages):
    before, pages = contents(library), library.path.stat().st_size // 16384 + spare_pages
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="disk is full"):
        on_connect(patch, lambda db: db.execute(f"PRAGMA max_page_count = {pages}"))
        library.enroll("anna", files.again, select=SHORT)
    assert contents(library) == before


def test_no_room_for_the_journal_of_a_removal(library):
    def work():
        limit_files(50_000, signal.SIG_IGN)
        with pytest.raises(InputError, match="disk is full"):
            library.remove("cleo")

    with closing(sqlite3.connect(library.path)) as db, db:  # whose cache other tests don't need
        db.execute("UPDATE recordings SET speaker = 'cleo', source_digest = 'a' WHERE id = 2")
    before = contents(library)
    assert exit_code(started(work)) == 0
    assert contents(library) == before


def test_processes_at_once_on_a_new_file(tmp_path, files):
    def work(name, path):
        library.enroll(name, path, select=SHORT)
        library.identify(files.beth, select=SHORT)

    library = Library(tmp_path / "new.sqlite")
    jobs = [("anna", files.anna), ("anna", files.anna), ("anna", files.again), ("beth", files.beth)]
    assert [exit_code(each) for each in [started(work, *job) for job in jobs]] == [0] * 4
    totals = [(each.speaker, each.recordings) for each in library.speakers()]
    assert totals == [("anna", 2), ("beth", 1)]
    stored = library.verify("anna", files.beth, select=SHORT)
    with closing(sqlite3.connect(library.path)) as db, db:
        db.execute("UPDATE profiles SET model = 'another'")
    assert library.verify("anna", files.beth, select=SHORT) == stored
