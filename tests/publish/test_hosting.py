from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lineage_report.publish.destinations import s3_options
from lineage_report.publish.settings import Settings
from tests.viewer.driver import READY

pytestmark = pytest.mark.xdist_group("hosting")
JOBS = [("d.s.a", "d.s.b", 2)]


def test_the_site_works_under_a_sub_path(browser, nginx, run, history):
    Path("lineage-report.toml").write_text('price = 2\ncurrency = "<b>€</b>"')
    run("publish", history(JOBS), "--to", "site", "--name", "每日 run")
    with browser.new_context(color_scheme="dark") as context:
        page = context.new_page()
        responses = []
        page.on("response", lambda response: responses.append((response.url, response.status)))
        page.goto(nginx)
        assert page.get_attribute("html", "data-theme") == "dark"
        assert "<b>€</b>" in page.inner_text(".cost")
        for link in (".open", "td a"):
            page.click(link)
            page.wait_for_load_state()
            page.evaluate(READY)
            page.goto(nginx)
    assert {(url.startswith(nginx), status < 400) for url, status in responses if url.startswith("http")} == {
        (True, True)
    }


def test_overlapping_runs_on_s3_lose_no_entry(seaweed, bucket, run, history):
    source = history(JOBS)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: run("publish", source, "--name", name), "aab"))
    pages = seaweed.glob(f"{bucket}/*/2*")
    index = seaweed.cat_file(f"{bucket}/index.html").decode()
    assert len(pages) == 3 and all(page.removeprefix(bucket) in index for page in pages)
    assert seaweed.cat_file(f"{bucket}/a/latest.html") == seaweed.cat_file(pages[1])
    assert {seaweed.info(file)["ContentType"] for file in seaweed.find(bucket)} == {
        "text/html; charset=utf-8"
    }
    run("publish", source, "--name", "a", "--keep", 1)
    assert len(seaweed.glob(f"{bucket}/*/2*")) == 2
    assert b"Same lineage" in seaweed.cat_file(f"{bucket}/index.html")


@pytest.mark.parametrize("own", [b"", b"mine"])
def test_a_buckets_own_index_stays(seaweed, bucket, run, history, own):
    seaweed.pipe_file(f"{bucket}/index.html", own)
    assert "lineage-index.html" in run("publish", history(JOBS)).stderr
    assert seaweed.cat_file(f"{bucket}/index.html") == own


def test_sftp_publishes_only_to_a_known_host(seaweed, sftp_host, run, history, tmp_path, monkeypatch):
    port, key = sftp_host
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    url = f"sftp://test:{seaweed.secret}@127.0.0.1:{port}/buckets/reports/sftp"
    assert "known_hosts" in run("publish", history(JOBS), "--to", url, status=1).stderr
    Path(".ssh").mkdir()
    Path(".ssh/known_hosts").write_text(f"[127.0.0.1]:{port} {key.get_name()} {key.get_base64()}")
    for _ in range(2):
        assert seaweed.secret not in run("publish", history(JOBS), "--to", url, "--keep", 1).stderr
    assert len(seaweed.find("reports/sftp")) == 3
    assert b"Same lineage" in seaweed.cat_file("reports/sftp/index.html")


def test_a_wrong_key_is_an_error_without_the_key(bucket, run, history, monkeypatch):
    monkeypatch.setenv("TEST_SECRET", "wrong-dummy-secret")
    said = run("publish", history(JOBS), status=1).stderr + Path("log/lineage-report.log").read_text()
    assert said.count("Cannot publish to s3://") == 2 and "dummy" not in said


@pytest.mark.parametrize(
    ("endpoint", "style"),
    [("https://oss-cn-hangzhou.aliyuncs.com", "virtual"), ("http://127.0.0.1:1", "path")],
)
def test_oss_has_the_bucket_in_its_host_name(endpoint, style):
    options = s3_options(Settings(to="s3://bucket", endpoint=endpoint))
    assert options["config_kwargs"]["s3"] == {"addressing_style": style}
