"""Installing the package into a fresh environment."""

import json
import re
import subprocess
import sys
import tomllib

import pytest

from conftest import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def programs(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    return tmp_path / "env/bin"


def test_the_oldest_dependencies_pass(programs):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    bounds = [*project["dependencies"], *extras["anthropic"], *extras["files"], *extras["google"]]
    assert all(re.fullmatch(r"[\w-]+>=[\w.]+", bound) for bound in bounds)
    pins = [bound.replace(">=", "==") for bound in bounds]
    # In one step, pip takes a botocore for moto that no s3fs of that age allows, and never finds its way back.
    subprocess.run([programs / "pip", "install", "-q", *pins], check=True)
    subprocess.run([programs / "pip", "install", "-q", "--editable", f"{ROOT}[test]", *pins], check=True)
    subprocess.run([programs / "pytest", "-q", "-n", "2", "--dist", "worksteal"], cwd=ROOT, check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(source, programs, tmp_path):
    wanted = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([programs / "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
        (wanted,) = tmp_path.glob("*.whl")
    subprocess.run([programs / "pip", "install", "-q", wanted], check=True)
    command = [programs / "dyck", "run", "--suite", "quick", "--model", "dyck/oracle", "--json"]
    tables = json.loads(subprocess.check_output(command, cwd=tmp_path))["tables"]
    assert [table["runs"][0]["accuracy"] for table in tables] == [1] * 4
    assert "dyck/oracle" in (tmp_path / "logs/quick/report.html").read_text(encoding="utf-8")
