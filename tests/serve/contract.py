"""The OpenAPI file, and a server whose every reply is checked against it."""

import contextlib
import re

import jsonschema
import yaml

from support.programs import ROOT
from support.serve import serving

SPEC = yaml.safe_load((ROOT / "docs" / "openapi.yaml").read_text())
METHODS = ["get", "post", "put", "patch", "delete"]
ERRORS = {(int(status), name)
          for status, names in re.findall(r"\| (\d+) \| (.*) \|",
                                          SPEC["components"]["responses"]["Error"]["description"])
          for name in re.findall(r"`(\w+)`", names)}


def follow(item):
    if "$ref" not in item:
        return item
    _, _, kind, name = item["$ref"].split("/")
    return SPEC["components"][kind][name]


def validate(value, schema):
    jsonschema.Draft202012Validator({**schema, "components": SPEC["components"]}).validate(value)


def check_event(kind, data):
    stream = SPEC["paths"]["/v1/events"]["get"]["responses"]["200"]["content"]["text/event-stream"]
    validate(data, stream["x-events"][kind])


def check_reply(method, path, reply):
    responses = {}
    for pattern, item in SPEC["paths"].items():
        if re.fullmatch(re.sub(r"{\w+}", "[^/]+", pattern), path.partition("?")[0]):
            responses = item.get(method.lower(), {}).get("responses", {})
    if reply.status >= 400:
        assert (reply.status, reply.json["error"]) in ERRORS
        described = SPEC["components"]["responses"]["Error"]
    else:
        described = follow(responses[str(reply.status)])
    for name, header in described.get("headers", {}).items():
        if name in reply.headers or follow(header).get("required"):
            validate(reply.headers[name], follow(header)["schema"])
    if "content" not in described:
        assert reply.body == b""
        return
    kind = reply.headers.get_content_type()
    validate(reply.json if kind == "application/json" else reply.body.decode(),
             described["content"][kind]["schema"])


@contextlib.contextmanager
def checked(rondo, *flags, **options):
    with serving(rondo, *flags, **options) as server:
        unchecked = server.request

        def request(method, path, *args, **keywords):
            reply = unchecked(method, path, *args, **keywords)
            check_reply(method, path, reply)
            return reply

        server.request = request
        yield server
