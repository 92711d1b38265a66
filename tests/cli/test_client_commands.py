import gzip
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

from support import programs
from support.api import Api
from support.data import OUTPUT, REFERENCE, SOURCE, text
from support.inline import toship


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "campaign"
    (root / "txt").mkdir(parents=True)
    (root / "README.md").write_text("Hello")
    for pair in ("de-en", "nl-en"):
        for name, lines in {f"src.{pair[:2]}": SOURCE, "ref.B.en": REFERENCE, "hyp.Sys.en": OUTPUT}.items():
            (root / "txt" / f"test.{pair}.{name}").write_bytes(text(lines))
    return root


def test_import_names_test_sets_after_the_folder_and_repeats_harmlessly(one_api, folder):
    words = "import", folder, "--project", one_api.project, "--pairs", "de-en"
    done = toship(*words, "--wait", url=one_api.url)
    assert (done.returncode, "README.md" in done.stdout, "another language pair" in done.stdout) == (0, True, True)
    assert [each["name"] for each in one_api.get("/test-sets")["test_sets"]] == ["campaign.de-en"]
    assert [job["state"] for job in one_api.get("/jobs")["jobs"]] == ["done", "done"]
    assert "unchanged" in toship(*words, url=one_api.url).stdout


def test_folders_of_one_name_are_both_imported(one_api, tmp_path):
    folders = [tmp_path / wave / "export" for wave in ("first", "second")]
    for each, annotator in zip(folders, "pq", strict=True):
        each.mkdir(parents=True)
        (each / "scores.csv").write_text(f"{annotator},Sys,1,TGT,deu,eng,50,1,2\n")
    assert toship("import", *folders, "--project", one_api.project, url=one_api.url).returncode == 0
    assert one_api.get("/test-sets/export.de-en/judgements")["total"] == 2
    (folders[0] / "scores.csv.gz").write_bytes(gzip.compress(b"r,Sys,1,TGT,deu,eng,50,1,2\n"))
    assert "gzip aside" in toship("import", folders[0], "--project", one_api.project, url=one_api.url).stderr


def test_one_bad_file_costs_a_warning_and_nothing_else(api, folder):
    (folder / "txt/test.nl-en.hyp.Sys.en").write_bytes(text(OUTPUT[:3]))
    done = toship("import", folder, "--project", api.project, "--url", api.url)
    assert (done.returncode, "Warning: campaign/txt/test.nl-en.hyp.Sys.en has 3 lines" in done.stderr) == (0, True)
    assert [api.get(f"/test-sets/campaign.{pair}/outputs")["total"] for pair in ("de-en", "nl-en")] == [1, 0]


def test_a_file_that_cannot_be_opened_costs_a_warning(one_api, folder):
    (folder / "txt/test.de-en.ref.B.en").chmod(0)
    # root opens any file, unless it gives up the right to.
    restricted = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = [*restricted, programs.TOSHIP, "import", folder, "--project", one_api.project, "--url", one_api.url]
    done = subprocess.run(command, capture_output=True, text=True, env=programs.environment())
    assert done.returncode == 0
    assert "Permission denied" in done.stderr and "reference is left out" in done.stderr


def test_a_file_whose_name_is_not_utf8_is_imported_with_a_warning(one_api, folder):
    (folder / "txt" / os.fsdecode(b"test.de-en.hyp.Caf\xe9.en")).write_bytes(text(OUTPUT))
    done = toship("import", folder, "--project", one_api.project, url=one_api.url)
    assert (done.returncode, "is not valid UTF-8" in done.stderr) == (0, True)
    assert one_api.get("/test-sets/campaign.de-en/outputs")["total"] == 2


def test_a_bad_file_by_itself_is_refused(api, tmp_path):
    (file := tmp_path / "t.de-en.xml").write_text("<dataset><doc>")
    done = toship("import", file, "--project", "never", "--url", api.url)
    assert (done.returncode, "t.de-en.xml, line 1: bad XML" in done.stderr) == (2, True)
    Api(api.url, "never").refused(404, "GET", "")


def test_a_zip_or_loose_files_go_to_the_route_itself(api, folder):
    archive = Path(shutil.make_archive(folder.parent / "batch", "zip", folder))
    with archive.open("rb") as stream:
        made = api.ok("POST", "/imports", files={"file": stream}, dry_run=True)
    assert [each["name"] for each in made["test_sets"]] == ["batch.de-en", "batch.nl-en"]
    assert api.get("/test-sets")["total"] == 0
    loose = [("file", (path.name, path.read_bytes())) for path in folder.glob("txt/*de-en*")]
    assert "`name` is required" in api.refused(422, "POST", "/imports", files=loose)
    assert api.ok("POST", "/imports", files=loose, data={"name": "x"})["test_sets"][0]["outputs"] == 1


def test_import_shows_progress_in_a_terminal(one_api, folder):
    screen, terminal = pty.openpty()
    command = [programs.TOSHIP, "import", folder, "--project", one_api.project]
    settings = programs.environment(url=one_api.url) | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=settings):
        shown = b""
        while b"Scoring" not in shown and b"Error" not in shown:
            shown += os.read(screen, 65536)
    assert b"Sending" in shown and b"Scoring" in shown


def test_upload(one_api, tmp_path):
    path = one_api.test_set()
    file = tmp_path / "out.txt"
    words = (
        "upload",
        file,
        "--project",
        one_api.project,
        "--test-set",
        "t",
        "--system",
        "org/m+1 ?#%",
        "--url",
        one_api.url,
    )
    file.write_bytes(text([*OUTPUT[:3], ""]))
    done = toship(*words, "--dry-run")
    assert ("Lines: 4." in done.stderr, one_api.get(f"{path}/outputs")["total"]) == (True, 0)
    assert toship(*words).returncode == 0
    file.write_bytes(text(REFERENCE))
    assert (toship(*words).returncode, toship(*words, "--replace").returncode) == (2, 0)
    assert one_api.scores(path, "chrf") == {"org/m+1 ?#%": 100}


def test_failures_to_start_take_one_line(tmp_path, sqlite_server, folder):
    closed = programs.free_port()
    cases = {
        "No answer from": toship("import", folder, "--project", "p", url=f"127.0.0.1:{closed}"),
        "Try another --port": toship("serve", "--data", tmp_path, "--port", sqlite_server.url.rpartition(":")[2]),
        "TOSHIP_LEASE_SECONDS": toship("serve", lease_seconds="soon"),
        "Set TOSHIP_DATABASE_URL": toship("worker"),
        "cannot be opened": toship("serve", "--port", 0, database_url=f"postgresql://127.0.0.1:{closed}/x"),
    }
    for message, done in cases.items():
        assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr
