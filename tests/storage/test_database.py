import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import func, select, text

from support import programs
from support.data import OUTPUT, REFERENCE, SOURCE
from toship.errors import Conflict
from toship.formats import records
from toship.services.uploads import outputs, projects, systems, test_sets
from toship.storage import catalogue
from toship.storage.database import Database
from toship.storage.migrate import migrate
from toship.storage.tables import Base, Blob


def test_migrations_equal_the_models(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_database_from_a_later_version_is_refused(database):
    with database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Conflict, match="later version"):
        migrate(database)


def test_many_may_migrate_a_new_database_at_once(empty_settings):
    script = "import sys; from toship.settings import *; from toship.storage.migrate import *; print(); input(); "
    script += "migrate(Database(Settings()))"
    environment = programs.environment(data=empty_settings.data, database_url=empty_settings.database_url or "")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environment}
    processes = [subprocess.Popen([sys.executable, "-uc", script], bufsize=0, **pipes) for _ in range(3)]
    assert [process.stdout.readline() for process in processes] == [b"\n"] * 3
    for process in processes:
        process.stdin.write(b"\n")
    assert [process.wait() for process in processes] == [0] * 3


def test_concurrent_writes_lose_nothing(database, empty_settings):
    def append(_):
        own = Database(empty_settings)
        projects.put_project(own, "p")
        for _ in range(25):
            with own.write() as session:
                catalogue.project(session, "p", lock=True).description += "x"
        own.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(4)))
    assert projects.get_project(database, "p").description == "x" * 100


def test_deleting_removes_the_text_but_not_what_others_share(database):
    def rows(table):
        with database.read() as session:
            return session.scalar(select(func.count()).select_from(table))

    projects.put_project(database, "p")
    content = records.TestSetText(records.Text("s", SOURCE), {"A": records.Text("r", REFERENCE)})
    test_sets.put_test_set(database, "p", "t", test_sets.TestSetUpload("de", "en", content))
    for name in ("a", "copy"):
        outputs.put_output(database, "p", "t", name, records.Text("o", OUTPUT))
    assert rows(Blob) == 3
    systems.delete_system(database, "p", "a")
    assert rows(Blob) == 3
    outputs.delete_output(database, "p", "t", "copy")
    assert rows(Blob) == 2
    projects.delete_project(database, "p")
    assert {name: rows(table) for name, table in Base.metadata.tables.items() if rows(table)} == {"events": 1}
