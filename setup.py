"""What pyproject.toml cannot say: the extension, compiled from the libraries' own sources."""

import re
from pathlib import Path

from setuptools import Extension, setup

WHOLE_FOLDERS = ["python/extension", "src/base", "src/hash", "src/ring", "src/router",
                 "src/analysis"]
# Ring documents and the directory store, without the list formats and etcd beneath them.
TOP_LEVELS = ["src/config", "src/store"]

sources = [path for folder in WHOLE_FOLDERS for path in Path(folder).rglob("*.c")]
sources += [path for folder in TOP_LEVELS for path in Path(folder).glob("*.c")]

setup(
    version=re.findall(r'RONDO_VERSION "(.+)"', Path("include/rondo/base.h").read_text())[0],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
    ext_modules=[Extension(
        "rondo._native",
        sources=sorted(map(str, sources)),
        include_dirs=["include", "src"],
        libraries=["jansson"],
        define_macros=[("RONDO_API", ""), ("_GNU_SOURCE", "1")],
        extra_compile_args=["-std=c11", "-O3", "-g0", "-fvisibility=hidden", "-fno-fast-math",
                            "-ffp-contract=off"],
        py_limited_api=True,
    )],
)
