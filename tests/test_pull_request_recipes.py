"""Runs the shell commands of the CI recipes in the docs, against a local stand-in for the comment APIs."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from lineage_report import load
from tests import parts
from tests.git import commit, git, write

ROOT = Path(__file__).parents[1]
GITHUB, GITLAB = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/pull-requests.md").read_text("utf-8"), re.S)
LISTS = ("/repos/shop/etl/issues/7/comments", "/projects/3/merge_requests/7/notes")
EDITS = {("PATCH", "/repos/shop/etl/issues/comments/2"), ("PUT", "/projects/3/merge_requests/7/notes/2")}


class Api(BaseHTTPRequestHandler):
    def answer(self):
        comments, path = self.server.comments, self.path.partition("?")[0]
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        has_token = self.headers["Authorization"] == "Bearer t" or self.headers["PRIVATE-TOKEN"] == "t"
        status, body = 200, json.dumps(comments)
        if path == "/report.html":
            body = self.server.report
        elif has_token and path in LISTS:
            comments += [{"id": len(comments) + 1} | json.loads(sent)] if self.command == "POST" else []
        elif has_token and (self.command, path) in EDITS:
            comments[1] |= json.loads(sent)
        else:
            status = 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    do_GET = do_POST = do_PUT = do_PATCH = answer


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.comments = [{"id": 1, "body": "Looks good"}]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def scripts_of(service):
    if service == "github":
        return [step["run"] for step in yaml.safe_load(GITHUB)["jobs"]["review"]["steps"] if "name" in step]
    job = yaml.safe_load(GITLAB)["lineage"]
    return job["script"] + job["after_script"]


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_a_recipe_posts_one_comment_and_updates_it(service, api, tmp_path):
    parts.JQ.find()
    parts.CURL.find()
    git("init")
    commit(
        {"a.sql": "create table a as select x, y from raw;", "b.sql": "create table b as select y from a;"}
    )
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    api.report = load(".").to_html()
    address = f"http://127.0.0.1:{api.server_port}"
    variables = os.environ | {
        "PYTHONPATH": str(ROOT),
        "no_proxy": "127.0.0.1",
        "GITHUB_API_URL": address,
        "GITHUB_BASE_REF": "main",
        "GITHUB_REPOSITORY": "shop/etl",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        "NUMBER": "7",
        "TOKEN": "t",
        "CI_API_V4_URL": address,
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": subprocess.getoutput("git rev-parse HEAD"),
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_PROJECT_ID": "3",
        "LINEAGE_TOKEN": "t",
    }
    command = f'lineage-report() {{ "{sys.executable}" -m lineage_report "$@"; }}\n'

    def run(**more):
        return [
            subprocess.run(["bash", "-ec", command + script], env=variables | more, check=False).returncode
            for script in scripts_of(service)
        ]

    write({"a.sql": "create table a as select x from raw;"})
    assert run(LINEAGE_URL=f"{address}/report.html") == [1, 0]
    assert "b.sql" in api.comments[1]["body"]
    write({"a.sql": "create table a as select x, y, z from raw;"})
    assert run(LINEAGE_URL="") == [0, 0]
    assert len(api.comments) == 2 and "b.sql" not in api.comments[1]["body"]
    assert api.comments[0]["body"] == "Looks good"
