"""Using rondo from outside the checkout."""

import os
import shutil
import subprocess

from support.programs import ROOT

FIRST_PROGRAM = ROOT / "examples" / "first.c"
FIRST_ANSWER = "cache-b:11211\n"


def run(*command, env=None, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          env={**os.environ, **(env or {})}, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def repository(folder):
    """A git repository of the sources as they are now, edits included."""
    shutil.copytree(ROOT, folder, symlinks=True, ignore=shutil.ignore_patterns(
        ".git", "build", "build-*", "dist", "node_modules", "data", "*.egg-info", ".mypy_cache"))
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit",
        "--no-gpg-sign", "--message=sources", cwd=folder)
    return folder


def build_first_program(folder, finding_rondo, libraries, *options):
    """Build examples/first.c in a CMake project of its own, and run it with each library."""
    folder.mkdir()
    shutil.copy(FIRST_PROGRAM, folder)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.21)\nproject(first C)\n{finding_rondo}\n" + "".join(
            f"add_executable(first{i} first.c)\ntarget_link_libraries(first{i} {library})\n"
            for i, library in enumerate(libraries)))
    run("cmake", "-S", folder, "-B", folder / "out", "-G", "Ninja", *options)
    run("cmake", "--build", folder / "out")
    for i in range(len(libraries)):
        assert run(folder / "out" / f"first{i}") == FIRST_ANSWER
