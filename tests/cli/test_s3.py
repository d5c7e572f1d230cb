"""The commands on S3, as moto serves it on loopback."""

import re
from secrets import token_hex

import boto3
import pytest
from moto.server import ThreadedMotoServer
from studies import errors, runs_in, study_fixture  # noqa: F401

from fake_api import Reply


@pytest.fixture(scope="session")
def endpoint():
    """One server for all tests, since fsspec keeps its client, and so the address, for the life of the process."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(endpoint, api, tmp_path, monkeypatch):
    """A new bucket. The fixture `api` sets the dummy keys."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return boto3.resource("s3").create_bucket(Bucket=f"evals-{token_hex(4)}")


def test_a_weekly_check(study, dyck, api, bucket, tmp_path):
    old, new = (f"s3://{bucket.name}/runs/{step}" for step in (1, 2))
    study(tasks=[errors(8)], log_dir=old)
    assert "add --resume" in study(tasks=[errors(8)], log_dir=f"{old}/", fails=True).stderr
    api.script = lambda call: Reply("99")
    study(tasks=[errors(8)], log_dir=new)
    page = bucket.Object("runs/2/report.html").get()
    assert page["ContentType"] == "text/html"
    assert "<mark>" in page["Body"].read().decode()
    assert "is worse" in dyck("report", new, "--baseline", old, fails=True).stderr
    assert "is worse" in dyck("report", f"s3://{bucket.name}", "--baseline", old, fails=True).stderr
    assert "is better" in dyck("report", old, "--baseline", new, "--html", f"{old}/report.html").stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "own.yaml"]
    for _ in range(2):
        dyck("report", old, "--html", "page.html")


@pytest.mark.slow
def test_a_run_goes_on_and_nothing_is_replaced(study, dyck, api, bucket):
    folder = f"s3://{bucket.name}/run"
    api.script = lambda call: Reply("No.", status=401) if len(api.calls) == 2 else Reply(call.answer)
    study("--retry-attempts", 0, "--max-samples", 1, tasks=[errors(3)], log_dir=folder, fails=True)
    bucket.put_object(Key="run/stray.eval", Body=b"no log")
    assert [run["n"] for run in runs_in(study("--resume", "--json", tasks=[errors(3)], log_dir=folder))] == [3]
    assert len(api.served) == 3
    keys = [one.key for one in bucket.objects.all()]
    assert [key for key in keys if key.count("/") > 1] == []
    _, newest = (f"s3://{bucket.name}/{key}" for key in keys if re.search("errors.*eval$", key))
    assert "would replace" in dyck("report", newest, "--html", newest, "--force", fails=True).stderr

    bucket.put_object(Key="run/report.html", Body=b"mine")
    assert "is not a page of ours" in study("--resume", tasks=[errors(3)], log_dir=folder, fails=True).stderr
    assert "--force" in dyck("report", folder, "--html", f"{folder}/report.html", fails=True).stderr
    assert bucket.Object("run/report.html").get()["Body"].read() == b"mine"
    assert "does not exist" in dyck("report", f"{folder}-2", fails=True).stderr
