from outside import build_first_program, repository, run


def test_fetch_content_needs_only_a_compiler_and_xxhash(tmp_path):
    url = repository(tmp_path / "rondo").as_uri()
    build_first_program(
        tmp_path / "user",
        "include(FetchContent)\n"
        f"FetchContent_Declare(rondo GIT_REPOSITORY {url} GIT_TAG main)\n"
        "FetchContent_MakeAvailable(rondo)",
        ["rondo::rondo", "rondo::rondo_static"],
        "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_Threads=ON")

    library, = (tmp_path / "user" / "out").rglob("librondo.so")
    dynamic = run("readelf", "--dynamic", library).splitlines()
    assert [line.split()[-1] for line in dynamic if "NEEDED" in line] == ["[libc.so.6]"]
