import pytest
from django.core.management import call_command
from django.test import Client
from jsonschema import Draft202012Validator
from msgspec import inspect

from previews.card_data import CardData
from tests.service import fuzz_api

JSON_TYPES = {
    inspect.StrType: "string",
    inspect.LiteralType: "string",
    inspect.DateTimeType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DictType: "object",
}


@pytest.fixture(scope="module")
def description():
    return Client().get("/api/schema").json()


@pytest.fixture(scope="module")
def operations(description):
    return [operation for path in description["paths"].values() for operation in path.values()]


def outline_of_type(info):
    match info:
        case inspect.Metadata():
            return outline_of_type(info.type)
        case inspect.StructType():
            return {field.name: outline_of_type(field.type) for field in info.fields}
        case inspect.UnionType(types=(known, inspect.NoneType())):
            return outline_of_type(known), None
        case inspect.ListType():
            return [outline_of_type(info.item_type)]
    return JSON_TYPES[type(info)]


def outline_of_schema(schema, named):
    if schema.get("nullable"):
        return outline_of_schema(schema | {"nullable": False}, named), None
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        return outline_of_schema(named[reference.rpartition("/")[2]], named)
    if "required" in schema:
        fields = schema["properties"]
        return {name: outline_of_schema(fields[name], named) for name in schema["required"]}
    return [outline_of_schema(schema["items"], named)] if "items" in schema else schema["type"]


def as_json_schema(part):
    """OpenAPI 3.0 has its own word for null."""
    if not isinstance(part, dict):
        return part
    plain = {name: as_json_schema(value) for name, value in part.items()}
    return {"anyOf": [plain, {"type": "null"}]} if part.get("nullable") else plain


def test_the_description_is_valid_and_made_without_warnings(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "api.yaml")
    assert "/api/v1/preview:" in (tmp_path / "api.yaml").read_text()


def test_the_described_card_is_the_card_that_we_encode(description):
    named = description["components"]["schemas"]
    assert outline_of_schema(named["Card"], named) == outline_of_type(inspect.type_info(CardData))


def test_every_route_describes_its_key_and_its_errors(operations):
    for operation in operations:
        name, responses = operation["operationId"], operation["responses"]
        assert {"400", "401", "403", "503"} < responses.keys(), name
        if name.endswith("_with_key_in_path"):
            assert ("key", "path") in [(p["name"], p["in"]) for p in operation["parameters"]], name
        else:
            assert {"Bearer": []} in operation["security"], name
        has_own_errors = name.startswith(("microlink", "iframely", "editorjs"))
        media_type = "application/json" if has_own_errors else "application/problem+json"
        assert all(media_type in responses[code]["content"] for code in responses if code >= "400")


def test_every_json_body_has_an_example_that_fits_its_schema(description, operations):
    components = {"components": as_json_schema(description["components"])}
    for operation in operations:
        for body in (operation.get("requestBody", {}), *operation["responses"].values()):
            for media_type, content in body.get("content", {}).items():
                examples = [example["value"] for example in content.get("examples", {}).values()]
                examples += [content["example"]] if "example" in content else []
                assert examples or "json" not in media_type, operation["operationId"]
                for example in examples:
                    Draft202012Validator(content["schema"] | components).validate(example)


@pytest.mark.parametrize(
    ("query", "culprit"), [("cursor=1", "cursor"), ("limit=null", "limit"), ("limit=-287", "limit")]
)
def test_a_list_names_its_bad_paging_parameter(api, query, culprit):
    problem = api.get(f"/api/v1/links?{query}").json()
    assert (problem["status"], culprit in problem["detail"]) == (400, True)


def test_a_number_is_not_taken_for_the_address_of_an_image(api, site):
    body = {"url": site.url(), "card": {"image_url": 2131230721}}  # 127.8.0.1 to a browser.
    assert api.post("/api/v1/links", body).json()["code"] == "invalid_url"


def test_schemathesis_finds_nothing():
    options = ("--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1")
    done = fuzz_api.run(*options, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_microlink_route_lists_no_404_as_it_never_gives_one(operations):
    [microlink] = [each for each in operations if each["operationId"] == "microlink"]

    assert "404" not in microlink["responses"]
