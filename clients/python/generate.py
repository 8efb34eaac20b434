"""Writes the models from a producer's OpenAPI document, and the sync client from the async one.

Usage: python generate.py PRODUCER_URL
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import httpx
from pydantic.alias_generators import to_snake

PACKAGE = Path(__file__).parent / "src" / "runlease"
SCHEMAS = "#/components/schemas/"

# The producer checks values, and a newer one may allow more, so no bound is copied.
KEPT = {"$ref", "type", "description", "enum", "anyOf", "required"}
NESTED = {"items", "additionalProperties"}

TO_SYNC = {
    r"\basync (def|for|with)\b": r"\1",
    r"\bawait ": "",
    r"\bAsync(?=[A-Z])": "",
    r"\bAwaitable\[(\w+)\]": r"\1",
    r"\ba(close|read|iter_bytes)\b": r"\1",
    r"\baclosing\b": "closing",
    r"\basynccontextmanager\b": "contextmanager",
    r"__a(enter|exit)__": r"__\1__",
    r"\bfrom asyncio import\b": "from time import",
}


def loosened(schema: Any, is_sent: bool) -> Any:
    if not isinstance(schema, dict):
        return {}
    kept = {key: value for key, value in schema.items() if key in KEPT}
    kept |= {key: loosened(schema[key], is_sent) for key in NESTED if isinstance(schema.get(key), dict)}
    if "properties" in schema:
        name = to_snake if is_sent else str
        kept = {
            "type": "object",
            "properties": {name(key): loosened(each, is_sent) for key, each in schema["properties"].items()},
            "required": [name(key) for key in schema.get("required", [])],
        }
    elif "anyOf" in schema:
        kept["anyOf"] = [loosened(each, is_sent) for each in schema["anyOf"]]
    elif is_sent and schema.get("format") in ("date", "date-time"):
        kept["anyOf"] = [{"type": kept.pop("type")}, {"type": "string", "format": schema["format"]}]
    elif not is_sent and "enum" in schema:
        kept["anyOf"] = [{"enum": kept.pop("enum")}, {"type": kept.pop("type")}]
    return kept


def reached(start: Any, schemas: dict[str, Any]) -> dict[str, Any]:
    names = set(re.findall(SCHEMAS + r"(\w+)", json.dumps(start)))
    found = {name: schema for name, schema in schemas.items() if name in names}
    inner = set(re.findall(SCHEMAS + r"(\w+)", json.dumps(found)))
    return found if inner <= names else reached([SCHEMAS + name for name in names | inner], schemas)


def query_shape(operation: dict[str, Any]) -> dict[str, Any]:
    fields = [each for each in operation["parameters"] if each["in"] == "query"]
    return {"properties": {each["name"]: each["schema"] for each in fields}}


def run(program: str, *args: str, text: str) -> str:
    command = [sys.executable, "-m", program, *args]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def classes(schemas: dict[str, Any], is_sent: bool, *flags: str) -> str:
    loose = {name: loosened(schema, is_sent) for name, schema in schemas.items()}
    document = {"openapi": "3.1.0", "paths": {}, "components": {"schemas": loose}}
    common = "--input-file-type openapi --target-python-version 3.10 --enum-field-as-literal all"
    common += " --use-field-description --use-single-line-docstring --disable-future-imports --disable-timestamp --formatters builtin"
    code = run("datamodel_code_generator", *common.split(), *flags, text=json.dumps(document))
    return re.sub(r"\A(#.*\n)+", "", code)


def tidied(path: Path, source: str, code: str) -> str:
    code = f"# Written by generate.py from {source}. Do not edit.\n{code}"
    as_file = ["--quiet", "--no-cache", "--stdin-filename", str(path)]
    return run(
        "ruff", "format", *as_file, text=run("ruff", "check", "--fix", "--unsafe-fixes", *as_file, text=code)
    )


def generated(document: dict[str, Any]) -> dict[Path, str]:
    schemas = document["components"]["schemas"]
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    sent = reached([each.get("requestBody") for each in operations], schemas)
    sent["RunQuery"] = query_shape(document["paths"]["/v1/runs"]["get"])
    answered = reached([each["responses"] for each in operations], schemas)
    as_models = (
        "--snake-case-field --base-class runlease._model.Model --output-model-type pydantic_v2.BaseModel"
    )
    as_dicts = (
        "--output-model-type typing.TypedDict --output-datetime-class datetime --use-generic-container-types"
    )
    files = {
        PACKAGE / "models.py": ("the OpenAPI document", classes(answered, False, *as_models.split())),
        PACKAGE / "params.py": ("the OpenAPI document", classes(sent, True, *as_dicts.split())),
    }
    for path in (PACKAGE / "_async").glob("*.py"):
        code = path.read_text("utf-8")
        for pattern, replacement in TO_SYNC.items():
            code = re.sub(pattern, replacement, code)
        files[PACKAGE / "_sync" / path.name] = (f"_async/{path.name}", code)
    return {path: tidied(path, *parts) for path, parts in files.items()}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for file, content in generated(
        httpx.get(f"{sys.argv[1]}/openapi.json").raise_for_status().json()
    ).items():
        file.write_text(content, "utf-8")
