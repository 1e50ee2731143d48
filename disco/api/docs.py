"""The OpenAPI schema as a page. Swagger UI and Redoc would need a looser security policy."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

Schema = dict[str, Any]
FORMATS = {"binary": "file", "date-time": "time"}
PAGE = re.compile(r"Page_(\w+)_")


class Type(NamedTuple):
    """Reads as "list of Item", where `shape` is the part that has a section of its own."""

    words: str
    shape: str = ""


class Field(NamedTuple):
    name: str
    type: Type
    about: str
    note: str = ""


class Route(NamedTuple):
    id: str
    method: str
    path: str
    about: str
    fields: list[Field]
    answers: list[tuple[int, Type]]


def reference(schema: Schema) -> dict[str, Any]:
    groups = defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            groups[operation["tags"][0]].append(_route(method, path, operation))
    shapes = schema["components"]["schemas"]
    named = {name: _fields(shapes[name]) for name in sorted(shapes) if not PAGE.fullmatch(name)}
    return {"groups": dict(groups), "shapes": named}


def _route(method: str, path: str, operation: Schema) -> Route:
    fields = [
        Field(each["name"], _type(each["schema"]), each.get("description", ""), _place(each))
        for each in operation["parameters"]
    ]
    for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
        if media_type == "application/json":
            fields.append(Field("body", _type(body["schema"]), "", "JSON"))
        else:
            fields += [
                each._replace(note=f"form, {each.note or 'required'}") for each in _fields(body["schema"])
            ]
    answers = [
        (status, _type(next(iter(answer["content"].values()))["schema"]))
        for status, answer in sorted(operation["responses"].items())
        if status < 400
    ]
    about = " ".join(operation["description"].split())
    return Route(operation["operationId"], method.upper(), path, about, fields, answers)


def _place(parameter: Schema) -> str:
    return parameter["in"] if parameter["required"] else f"{parameter['in']}, optional"


def _fields(shape: Schema) -> list[Field]:
    if "enum" in shape:
        return [Field(value, Type("one of its values"), "") for value in shape["enum"]]
    required = shape.get("required", ())
    return [
        Field(name, _type(each), each.get("description", ""), "" if name in required else "optional")
        for name, each in shape["properties"].items()
    ]


def _type(schema: Schema) -> Type:
    if name := schema.get("$ref", "").rpartition("/")[2]:
        paged = PAGE.fullmatch(name)
        return Type("page of", paged[1]) if paged else Type("", name)
    if "anyOf" in schema:
        options = [_type(each) for each in schema["anyOf"]]
        shape = next((each.shape for each in options if each.shape), "")
        return Type(" or ".join(each.words for each in options if each.words) + " or" * bool(shape), shape)
    for key, container in (("items", "list of"), ("additionalProperties", "map of")):
        if isinstance(schema.get(key), dict):
            inner = _type(schema[key])
            return Type(f"{container} {inner.words}".strip(), inner.shape)
    return Type(FORMATS.get(schema.get("format", "")) or schema["type"])
