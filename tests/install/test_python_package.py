"""pip installs the package from a wheel, an sdist and a git URL, with no index."""

import sys

import pytest

from outside import FIRST_ANSWER, repository, run

PIP_OPTIONS = ["--no-build-isolation", "--no-index", "--no-deps", "--no-cache-dir"]
PROGRAM = """
import pathlib, sys, rondo
assert pathlib.Path(rondo.__file__).is_relative_to(sys.prefix)
assert pathlib.Path(rondo.__file__).with_name("_native.pyi").exists()
assert pathlib.Path(rondo.__file__).with_name("py.typed").exists()
print(rondo.Router({"cache-a:11211": 1, "cache-b:11211": 2}).assign_servers("alice")[0])
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return repository(tmp_path_factory.mktemp("python") / "rondo")


def wheel(sources, folder):
    run(sys.executable, "-m", "pip", "wheel", *PIP_OPTIONS, "--wheel-dir", folder, sources)
    return next(folder.glob("rondo-*-cp310-abi3-*.whl"))


def sdist(sources, folder):
    run(sys.executable, "-c", "import sys, setuptools.build_meta as m; m.build_sdist(sys.argv[1])",
        folder, cwd=sources)
    return next(folder.glob("rondo-*.tar.gz"))


def git_url(sources, folder):
    return f"git+{sources.as_uri()}"


@pytest.mark.parametrize("make", [wheel, sdist, git_url])
def test_it_installs_and_runs(sources, tmp_path, make):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    run(python, "-m", "pip", "install", *PIP_OPTIONS, make(sources, tmp_path), cwd=tmp_path)
    assert run(python, "-c", PROGRAM, cwd=tmp_path) == FIRST_ANSWER
