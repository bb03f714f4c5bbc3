"""`cmake --install` and the Debian packages, used from outside the checkout."""

import os
import re
import shutil
import urllib.request

import pytest

from outside import FIRST_ANSWER, FIRST_PROGRAM, build_first_program, run
from support.programs import BUILD, ROOT, free_port, running


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_the_headers_compile_alone_and_together_as_c11_and_as_cpp(prefix, tmp_path):
    headers = sorted((prefix / "include" / "rondo").iterdir())
    assert len(headers) == len(list((ROOT / "include" / "rondo").iterdir()))
    together = tmp_path / "all.h"
    together.write_text("".join(f"#include <rondo/{header.name}>\n" for header in headers))
    for compiler, language, standard in [("gcc", "c", "c11"), ("g++", "c++", "c++11")]:
        run(compiler, "-x", language, f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic",
            "-Werror", "-fsyntax-only", "-I", prefix / "include", *headers, together)


@pytest.mark.parametrize("compiler, linking", [("gcc", []), ("g++", []), ("gcc", ["--static"])])
def test_pkg_config(prefix, tmp_path, compiler, linking):
    libraries = next(prefix.rglob("pkgconfig")).parent
    flags = run("pkg-config", "--cflags", "--libs", *linking, "rondo",
                env={"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}).split()
    run(compiler, FIRST_PROGRAM, *flags, *linking, "-o", tmp_path / "first")
    assert run(tmp_path / "first", env={"LD_LIBRARY_PATH": str(libraries)}) == FIRST_ANSWER
    assert ("[librondo.so.0]" in run("readelf", "--dynamic", tmp_path / "first")) != bool(linking)


def test_find_package(prefix, tmp_path):
    build_first_program(tmp_path / "user", "find_package(rondo 0.1 REQUIRED)",
                        ["rondo::rondo", "rondo::rondo_static", "rondo::store",
                         "rondo::store_static"], f"-DCMAKE_PREFIX_PATH={prefix}")


def test_the_man_pages_have_every_option_of_the_help(prefix):
    rondo = prefix / "bin" / "rondo"
    pages = {page.stem: page for page in (prefix / "share" / "man" / "man1").iterdir()}
    listing = run(rondo, "--help").partition("Commands:")[2].partition("\n\n")[0]
    commands = re.findall(r"^  (\w+)", listing, re.M)
    assert set(pages) == {"rondo", *(f"rondo-{command}" for command in commands)}
    for page in pages.values():
        assert run("sh", "-c", 'groff -man -ww -z "$0" 2>&1', page) == ""
    for command in (["lookup"], ["node", "add"]):
        text = run("groff", "-man", "-Tascii", "-P-cbou", pages[f"rondo-{command[0]}"])
        options = re.findall(r"^  (--\S+)", run(rondo, *command, "--help"), re.M)
        assert options and all(option in text for option in options)


TYPED = [
    ("rondo loo", ["lookup"]),
    ("rondo stash sa", ["save"]),
    ("rondo node add cache --shar", ["--share"]),
    ("rondo lookup --scheme twem", ["twemproxy"]),
]


@pytest.mark.parametrize("line, words", TYPED)
def test_bash_completion(prefix, line, words):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _rondo; '
              'echo "${COMPREPLY[@]}"')
    completion = prefix / "share" / "bash-completion" / "completions" / "rondo"
    assert run("bash", "-c", script, completion, *line.split()).split() == words


@pytest.mark.parametrize("line, words", TYPED)
def test_zsh_completion(prefix, line, words):
    """Types the line and a tab into a real zsh, whose `rondo` prints what it was given."""
    script = r"""
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -uD"
        zpty -w shell 'rondo() { print -r -- "got:$*:$((6 * 7))" }'
        zpty -w shell "$2"$'\t'
        zpty -r shell seen '*:42*'
        print -r -- $seen"""
    seen = run("zsh", "-f", "-c", script, "zsh", prefix / "share" / "zsh" / "vendor-completions",
               line, timeout=60, env={"TERM": "vt100"})
    assert re.search(rf"got:.*{words[0]}=?:42", seen)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return {package.name.partition("_")[0]: package for package in folder.glob("*.deb")}


def test_the_packages_name_their_dependencies(packages):
    needs = {name: run("dpkg-deb", "--field", file, "Depends") for name, file in packages.items()}
    assert set(needs) == {"rondo", "librondo0", "librondo-dev", "libnginx-mod-http-rondo"}
    assert "libevent" in needs["rondo"] and "nginx" not in needs["rondo"]
    assert "libjansson4" in needs["librondo0"] and "libcurl" not in needs["librondo0"]
    assert "librondo0 (= " in needs["librondo-dev"]
    assert "nginx-abi-" in needs["libnginx-mod-http-rondo"]


def test_the_main_job_runs_from_the_installed_packages(packages, tmp_path):
    """dpkg installs into a root of our own, checking dependencies against the system's."""
    root = tmp_path / "root"
    shutil.copytree("/var/lib/dpkg", root / "var" / "lib" / "dpkg",
                    ignore=shutil.ignore_patterns("lock*", "Lock", "triggers", "*.md5sums",
                                                  "*rondo*"))
    status = root / "var" / "lib" / "dpkg" / "status"  # as if rondo were not installed already
    status.write_text(re.sub(r"(?ms)^Package: \S*rondo.*?\n\n", "", status.read_text()))
    (tmp_path / "ldconfig").symlink_to("/bin/true")  # the system's cache is not ours to rebuild

    def dpkg(*args):
        run("dpkg", "--root", root, "--force-not-root", "--force-script-chrootless",
            "--log=/dev/null", *args, env={"PATH": f"{tmp_path}:{os.environ['PATH']}:/sbin"})

    dpkg("--install", *packages.values())
    rondo = root / "usr" / "bin" / "rondo"
    servers = tmp_path / "servers.txt"
    servers.write_text("cache-a:11211\ncache-b:11211 2\n")
    assert run(rondo, "lookup", "--servers", servers, "alice") == f"alice\t{FIRST_ANSWER}"

    port = free_port()
    with running([rondo, "serve", "--servers", servers, "--listen", f"127.0.0.1:{port}"], port,
                 cwd=tmp_path):
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        assert fetch(f"http://127.0.0.1:{port}/rondo.wasm").read(4) == b"\0asm"

    enabled = root / "etc" / "nginx" / "modules-enabled" / "50-mod-http-rondo.conf"
    assert "load_module" in (root / enabled.readlink().relative_to("/")).read_text()
    assert (root / "usr" / "lib" / "nginx" / "modules" / "ngx_http_rondo_module.so").exists()
    dpkg("--remove", "libnginx-mod-http-rondo")
    assert not enabled.is_symlink()
