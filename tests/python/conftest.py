import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error")
    config.addinivalue_line("filterwarnings", "ignore::crowdsage.CrowdsageWarning")


@pytest.fixture
def sample():
    return {
        name: pd.read_csv(ROOT / "examples/sample" / f"{name}.csv")
        for name in ("votes", "priors", "quiz_answers", "known")
    }


@pytest.fixture
def program(tmp_path):
    """Run one of the programs on data frames, and return its table."""

    def run(name, *options, **tables):
        command = [Path(os.environ["CROWDSAGE_PROGRAMS"]) / name, *map(str, options)]
        for option, table in tables.items():
            table.to_csv(tmp_path / f"{option}.csv", index=False)
            command += ["--" + option.replace("_", "-"), f"{option}.csv"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return pd.read_csv(io.StringIO(done.stdout))

    return run


@pytest.fixture
def script(tmp_path):
    """Run Python code in an interpreter of its own."""
    return lambda code: subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "-c", code],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
