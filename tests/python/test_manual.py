import importlib.metadata
import inspect
import re
import shutil
from pathlib import Path

import crowdsage
import pytest
from conftest import ROOT

SAMPLES = {
    f"{page.name}-{number}": code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, code in enumerate(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S))
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_runs(name, script, tmp_path):
    shutil.copytree(ROOT / "examples/sample", tmp_path / "examples/sample")
    done = script(SAMPLES[name])
    assert done.returncode == 0, done.stderr
    assert done.stdout


def test_the_package_has_the_version_of_the_library():
    assert crowdsage.__version__ == importlib.metadata.version("crowdsage")
    assert f'CROWDSAGE_VERSION "{crowdsage.__version__}"' in (ROOT / "include/crowdsage/version.hpp").read_text()


def test_the_installed_package_has_stubs_and_docstrings():
    folder = Path(crowdsage.__file__).parent
    assert ROOT / "examples" not in folder.parents
    assert (folder / "py.typed").exists()
    assert "def next_task(self, annotator: int, now: float" in (folder / "_core.pyi").read_text()
    assert "README.md-0" in SAMPLES
    assert [name for name in crowdsage.__all__ if not getattr(crowdsage, name).__doc__] == []
    methods = [member for name, member in vars(crowdsage.Campaign).items() if not name.startswith("_")]
    assert all("\n" in inspect.getdoc(method) for method in methods)
