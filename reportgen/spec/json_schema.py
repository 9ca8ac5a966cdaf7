"""The JSON Schema of experiment files, for editors. Pydantic's own lacks the short forms."""

import json
from pkgutil import resolve_name
from typing import Any

from pydantic import create_model
from pydantic.json_schema import GenerateJsonSchema

from reportgen.spec.base import listed
from reportgen.spec.experiment import Experiment
from reportgen.spec.models import named_models
from reportgen.spec.source import ORIGINS, Generator, named_sources, named_tags, parse_size
from reportgen.spec.views import VIEWS

Schema = dict[str, Any]
TEXT, NULL = {"type": ["string", "number", "boolean"]}, {"type": "null"}
STEP = {"$ref": "#/$defs/Step"}
ESTIMATOR_KEY = r"^[A-Z]|\."


def _one_or_many(schema: Schema) -> list[Schema]:
    return [schema, {"type": "array", "items": schema}]


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def function_before_schema(self, schema: Any) -> Schema:
        full, function = self.generate_inner(schema["schema"]), schema["function"]["function"]
        if function is listed:
            return {"anyOf": [full.get("items", {}), full]}
        if function in (named_sources, named_models):
            names = {"propertyNames": {"not": {"enum": list(ORIGINS)}}} if function is named_sources else {}
            return {"anyOf": [*_one_or_many(full["additionalProperties"]), full | names]}
        if function is named_tags:
            return {"anyOf": [*_one_or_many(TEXT), full]}
        if function is parse_size:
            return {"anyOf": [{"type": "number", "exclusiveMinimum": 0}, {"const": "all"}]}
        return full

    def function_plain_schema(self, schema: Any) -> Schema:
        """An entry of `report`."""
        keys: Any = {name: (resolve_name(path) | None, None) for name, path in VIEWS.items()}
        entry = create_model("ReportEntry", __config__={"extra": "forbid"}, **keys)
        return {"anyOf": [self.generate_inner(entry.__pydantic_core_schema__), {"enum": list(VIEWS)}]}


def schema() -> Schema:
    whole = Experiment.model_json_schema(schema_generator=_Generator)
    entries = whole["$defs"]
    entries["Step"] = {
        "type": "object",
        "minProperties": 1,
        "maxProperties": 1,
        "propertyNames": {"pattern": ESTIMATOR_KEY},
    }
    source, generator = entries["Source"]["properties"], entries.pop(Generator.__name__)["properties"]
    source["classes"] = {"anyOf": [source["classes"], generator.pop("classes")]}
    source |= generator | {
        "generate": {"enum": ["gaussian"], "description": source["generate"]["description"]}
    }
    entries["Source"]["anyOf"] = [{"required": [origin]} for origin in ORIGINS]
    for name in ("Features", "Model"):
        entries[name]["patternProperties"] = {ESTIMATOR_KEY: {"type": ["object", "null"]}}
    short_forms = {
        "Step": [{"type": "string"}],
        "Features": [*_one_or_many(STEP), NULL],
        "Model": _one_or_many(STEP),
        "Distribution": [{"type": "array"}],
        "File": [TEXT],
        "Source": [TEXT],
        "Splitting": [{"enum": entries["Splitting"]["properties"]["method"]["enum"]}],
        "Sizes": [entries["Sizes"]["properties"]["train"]],
        "Negatives": [{"const": "all"}],
        "TextView": [TEXT],
    }
    for name, forms in short_forms.items():
        entries[name] = {"anyOf": [entries[name], *forms]}
    return {"$schema": _Generator.schema_dialect} | whole


def schema_text() -> str:
    return json.dumps(schema(), indent=1, ensure_ascii=False) + "\n"
