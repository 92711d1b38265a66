"""Requests generated from the OpenAPI document, valid and not, never meet a server error or an answer
that the document does not describe.
"""

import os
import subprocess

from support import inline, programs
from support.api import Api, table
from support.data import OUTPUT, REFERENCE

# Mostly names that exist, or nearly every request would end at a 404. Nothing waits for a worker.
CONFIG = """
[dictionaries]
project.values = ["fuzz"]
test_set.values = ["t"]
system.values = ["a", "b"]
metric.values = ["m", "chrf"]
number.values = [1]

[parameters]
"path.project" = { dictionary = "project", probability = 0.9 }
"path.test_set" = { dictionary = "test_set", probability = 0.8 }
"path.system" = { dictionary = "system", probability = 0.5 }
"path.metric" = { dictionary = "metric", probability = 0.5 }
"path.review" = { dictionary = "number", probability = 0.7 }
"query.baseline" = "a"
"query.candidate" = { dictionary = "system", probability = 0.8 }
"query.wait" = 0
"""


def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(postgres, tmp_path):
    """On PostgreSQL, which refuses more than SQLite does. Deletions come last, so that the rest find their data."""
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    with inline.service(tmp_path, database_url=postgres.new_database()) as server:
        api = Api(server.url, "fuzz").created()
        api.outputs(path := api.test_set(), a=OUTPUT, b=REFERENCE)
        scores = table("system,segment,score", [(name, n, 50 + n) for name in "ab" for n in range(1, 5)])
        api.ok("POST", f"{path}/judgements", scores)
        api.ok("POST", f"{path}/scores", scores, metric="m")
        api.ok("POST", "/reviews", json={"title": "r", "baseline": "a", "candidate": "b"}, wait=120)
        command = [programs.TOSHIP.with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--seed=1"]
        command += [
            "--checks=not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
            "--phases=fuzzing",
            "--generation-database=none",
            "--request-timeout=200",
        ]
        command += [f"--max-examples={os.environ.get('FUZZ_EXAMPLES', 8)}", "--suppress-health-check=all"]
        for methods in ("--exclude-method=DELETE", "--include-method=DELETE"):
            done = subprocess.run([*command, methods], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
