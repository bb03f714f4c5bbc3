"""What is particular to the store as files."""

import difflib
import os
import resource
import signal
import subprocess

from support.programs import RONDO


def test_the_store_is_found_by_option_variable_or_default(rondo, tmp_path):
    home = {"RONDO_STORE": "", "XDG_DATA_HOME": "", "HOME": str(tmp_path / "home")}
    rondo("ring", "create", "a", "--store", "new/folder/")
    rondo("ring", "create", "b")
    rondo("ring", "create", "c", env={**home, "XDG_DATA_HOME": str(tmp_path / "data")})
    rondo("ring", "create", "d", env=home)
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.json")} == {
        "new/folder/rings/a.json", "store/rings/b.json", "data/rondo/rings/c.json",
        "home/.local/share/rondo/rings/d.json"}
    assert "RONDO_STORE" in rondo.fails("ring", "list", env={**home, "HOME": ""})
    assert "Not a directory" in rondo.fails("ring", "list", "--store", "store/rings/b.json")


def test_reading_and_dry_runs_create_nothing(rondo):
    rondo("ring", "list")
    rondo("stash", "list")
    rondo("ring", "create", "web", "--dry-run")
    assert not rondo.store.exists()


def test_a_change_to_one_node_is_a_change_to_one_line(rondo):
    rondo("ring", "create", "web", "--servers", rondo.file("list.txt", "a:1\nb:1\nc:1\n"))
    file = rondo.store / "rings" / "web.json"
    before = file.read_text().splitlines()
    rondo("node", "set", "web", "b:1", "--weight", "0.1")
    assert [line for line in difflib.ndiff(before, file.read_text().splitlines())
            if line[0] in "+-"] == ['-     {"address": "b:1", "weight": 1},',
                                    '+     {"address": "b:1", "weight": 0.1},']


def test_files_follow_the_umask_and_keep_their_permissions(rondo):
    umask = os.umask(0o027)
    try:
        rondo("ring", "create", "web")
    finally:
        os.umask(umask)
    file = rondo.store / "rings" / "web.json"
    assert file.stat().st_mode & 0o777 == 0o640
    file.chmod(0o600)
    rondo("node", "add", "web", "a:1")
    assert file.stat().st_mode & 0o777 == 0o600


def test_other_files_are_no_rings(rondo):
    rondo("ring", "create", "web")
    for name in [".new", "web.json~", ".web.json", "web copy.json", "notes.txt"]:
        (rondo.store / "rings" / name).write_text("{")
    assert [ring["ring"] for ring in rondo.json("ring", "list")["rings"]] == ["web"]
    rondo("node", "add", "web", "a:1")


def test_a_write_that_the_system_cuts_short_changes_nothing(rondo):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    rondo("ring", "create", "web", "--servers", rondo.file("list.txt", "a:1\n"))
    before = rondo("ring", "export", "web")
    done = subprocess.run([RONDO, "node", "set", "web", "a:1", "--data", "x" * 1000],
                          env=rondo.env, preexec_fn=limit_files, capture_output=True, text=True)
    assert done.returncode == 1 and "web.json: cannot write it, so it is unchanged" in done.stderr
    assert rondo("ring", "export", "web") == before
    assert os.listdir(rondo.store / "rings") == ["web.json"]
