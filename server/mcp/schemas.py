"""Input schemas in the plain subset of JSON Schema that every host accepts."""

from typing import Any

from bicameral.ledger.events import Json


def plain_schema(schema: Json) -> Json:
    """With references written out, and optional arguments simply left out of `required`."""
    definitions = schema.get("$defs", {})

    def plain(part: Json) -> Json:
        part = definitions[part["$ref"].rpartition("/")[2]] | part if "$ref" in part else part
        choices = [plain(choice) for choice in part.get("anyOf", ()) if choice != {"type": "null"}]
        kept: dict[str, Any] = {
            key: value
            for key, value in part.items()
            if key not in ("$ref", "$defs", "anyOf", "title") and (key != "default" or value not in (None, "", []))
        }
        if "properties" in kept:
            kept["properties"] = {name: plain(each) for name, each in kept["properties"].items()}
        if "items" in kept:
            kept["items"] = plain(kept["items"])
        return choices[0] | kept if len(choices) == 1 else kept | ({"anyOf": choices} if choices else {})

    return plain(schema)
