"""The server does what docs/openapi.yaml says, and nothing that it does not."""

import re

import jsonschema
import pytest

from contract import METHODS, SPEC, checked, follow, validate
from support.programs import ROOT

OPERATIONS = [(method, path) for path, item in SPEC["paths"].items()
              for method in METHODS if method in item]
EXAMPLES = {"key": "alice", "from": "chat@kept", "to": "chat", "replicas": 2, "pin": "b",
            "min_free_ram_mb": 100, "reasons": "true", "keys": 1000, "dry_run": "true"}


def query_parameters(method, path):
    item = SPEC["paths"][path]
    listed = map(follow, item.get("parameters", []) + item[method].get("parameters", []))
    return {parameter["name"]: parameter for parameter in listed if parameter["in"] == "query"}


def filled(path, stash="kept"):
    return path.format(ring="chat", node="a", stash=stash)


def test_the_file_lists_just_the_routes_in_the_table():
    table = (ROOT / "src/serve/api/routes.c").read_text()
    routes = {(method.lower(), ("/v1/rings/*" if ring else "") + path)
              for method, ring, path in re.findall(r'{"([A-Z]+)", (RING)? ?(?:"(.*?)")?,', table)}
    assert routes == {(method, re.sub(r"{\w+}", "*", path)) for method, path in OPERATIONS}


@pytest.mark.parametrize("method, path", [pair for pair in OPERATIONS if pair[1] != "/v1/events"])
def test_each_operation_answers_its_example(rondo, server, method, path):
    rondo("stash", "save", "chat", "kept")
    body = None
    if described := SPEC["paths"][path][method].get("requestBody"):
        body = described["content"]["application/json"]["example"]
        validate(body, described["content"]["application/json"]["schema"])
    parameters = query_parameters(method, path)
    required = [name for name, parameter in parameters.items() if parameter.get("required")]
    for names in parameters, required:
        server.call(method.upper(), filled(path, "new" if method == "put" else "kept"), body,
                    **{name: EXAMPLES[name] for name in names})


def test_each_operation_takes_just_its_parameters(server):
    for method, path in OPERATIONS:
        message = server.refuses(400, "invalid", method.upper(), filled(path), nonsense=1)
        taken = set(message.partition("this call takes ")[2].split(", "))
        assert taken == (set(query_parameters(method, path)) or {"none"})


def test_each_path_takes_just_its_methods(server):
    for path, item in SPEC["paths"].items():
        reply = server.request("OPTIONS", filled(path))
        assert reply.status == 405
        assert set(reply.headers["Allow"].lower().split(", ")) == set(item) & set(METHODS)
    assert "/v2/rings" in server.refuses(404, "not_found", "GET", "/v2/rings")


def test_only_what_is_marked_open_goes_without_the_token(rondo, chat):
    with checked(rondo, token="open-sesame-and-barley") as server:
        server.headers = {}
        for method, path in OPERATIONS:
            is_open = SPEC["paths"][path][method].get("security") == []
            assert server.request(method.upper(), filled(path)).status == (200 if is_open else 401)


def test_every_reason_is_described():
    header = (ROOT / "include/rondo/router.h").read_text()
    reasons = {name.lower() for name in re.findall(r"^ +RONDO_REASON_(\w+),", header, re.M)}
    assert set(SPEC["components"]["schemas"]["Reason"]["enum"]) == reasons - {"tried"}


def test_the_check_notices_a_missing_or_an_extra_field(server):
    for path, name in ("/v1/rings/chat", "Ring"), ("/v1/rings/chat/assign?key=k", "Assignment"):
        good = server.get(path)
        for bad in {**good, "extra": 1}, {field: good[field] for field in good if field != "nodes"}:
            with pytest.raises(jsonschema.ValidationError):
                validate(bad, {"$ref": f"#/components/schemas/{name}"})
