"""The product as it reaches users: installed outside the checkout, in containers, and in its manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
import yaml

from support import programs
from support.api import http
from support.data import ROOT
from toship.cli import app
from toship.settings import Settings


def run(*command, cwd=None):
    subprocess.run(list(map(str, command)), check=True, cwd=cwd, capture_output=True)


def wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)  # by way of the sdist
    return next(folder.glob("*.whl"))


def git_url():
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("git or the repository is missing")
    return f"git+{ROOT.as_uri()}"


def install(source, site):
    options = "--no-deps", "--no-build-isolation", "--no-compile"
    run(sys.executable, "-m", "pip", "install", *options, "--target", site, source)
    package = site / "toship"
    return {path.relative_to(package) for path in package.rglob("*") if path.is_file()}


def test_an_install_from_git_holds_the_committed_package_pages_and_migrations(tmp_path):
    installed = install(git_url(), tmp_path)
    folders = {"backend/toship": ".", "frontend": "_bundled/frontend", "alembic": "_bundled/alembic"}
    committed = {
        Path(target, name)
        for folder, target in folders.items()
        for name in subprocess.check_output(
            ["git", "ls-tree", "-r", "--name-only", f"HEAD:{folder}"], cwd=ROOT, text=True
        ).split()
    }
    assert installed == committed and (tmp_path / "bin" / "toship").is_file()


def test_serves_when_installed_outside_the_checkout(tmp_path, monkeypatch):
    install(wheel(tmp_path), site := tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(site))
    where = subprocess.check_output(
        [sys.executable, "-c", "from toship.resources import *; print(MIGRATIONS)"], text=True
    )
    assert where.startswith(str(site.resolve()) + os.sep)
    with programs.server(tmp_path, (site / "bin" / "toship", "demo", "--no-browser")) as server:

        def page(path):
            return http.get(server.url + path)

        programs.eventually(lambda: 'class="chart"' in page("/projects/demo/leaderboard").text)
        assets = re.findall(r'"(/(?:static|vendor)/[^"]+)"', page("/projects/demo").text)
        assert len(assets) > 3 and {page(path).status_code for path in assets} == {200}


def test_compose_has_health_checks_volumes_and_known_settings():
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    services = compose["services"]
    assert {"postgres", "redis", "api", "worker"} <= services.keys()
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert {v.partition(":")[0] for s in services.values() for v in s.get("volumes", [])} == compose["volumes"].keys()
    assert "--auth" in services["api"]["command"]
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith("${POSTGRES_PASSWORD:?"), "no default"
    used = {name for service in services.values() for name in service.get("environment", {}) if "TOSHIP" in name}
    assert used and used <= {f"TOSHIP_{name.upper()}" for name in Settings.model_fields}


def test_every_setting_flag_and_route_is_documented(sqlite_server):
    manual = "".join(path.read_text() for path in ROOT.glob("docs/*.md"))
    names = [f"TOSHIP_{name.upper()}" for name in Settings.model_fields]
    for name, command in typer.main.get_command(app).commands.items():
        for words, each in getattr(command, "commands", {"": command}).items():
            names += [f"toship {name} {words}".strip(), *(f for p in each.params for f in p.opts if f.startswith("--"))]
    for path in http.get(f"{sqlite_server.url}/openapi.json").json()["paths"]:
        short = path.removeprefix("/api/v1").replace("/projects/{project}", "P").replace("P/test-sets/{test_set}", "T")
        names.append(f" {short}`")
    assert [name for name in names if name not in manual] == []
