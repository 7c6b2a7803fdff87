"""DRF serializers generated from msgspec structs, so that OpenAPI describes what is encoded."""

from typing import Any

from msgspec import Struct, inspect
from rest_framework import serializers

Serializer = type[serializers.Serializer[Any]]

_SCALARS: dict[type[inspect.Type], type[serializers.Field[Any, Any, Any, Any]]] = {
    inspect.StrType: serializers.CharField,
    inspect.IntType: serializers.IntegerField,
    inspect.FloatType: serializers.FloatField,
    inspect.BoolType: serializers.BooleanField,
    inspect.DateTimeType: serializers.DateTimeField,
}
_generated: dict[type[Struct], Serializer] = {}


def serializer_for(struct: type[Struct], name: str = "", doc: str = "", **extra: Any) -> Serializer:
    """The struct's serializer, with `extra` fields after its own.

    `name` is that of its OpenAPI component, by default the struct's. Only the first call for a
    struct sets it, so name a nested struct before the one that holds it.
    """
    if struct not in _generated:
        info = inspect.type_info(struct)
        assert isinstance(info, inspect.StructType)
        members = {field.encode_name: _field(field.type) for field in info.fields} | extra
        name = f"{name or struct.__name__}Serializer"
        _generated[struct] = type(name, (serializers.Serializer,), members | {"__doc__": doc})
    return _generated[struct]


def _field(info: inspect.Type, **options: Any) -> Any:
    match info:
        case inspect.Metadata():
            if description := (info.extra_json_schema or {}).get("description"):
                options["help_text"] = description
            if choices := (info.extra or {}).get("choices"):
                return serializers.ChoiceField(choices, **options)
            return _field(info.type, **options)
        case inspect.UnionType(types=(inner, inspect.NoneType())):
            return _field(inner, allow_null=True, **options)
        case inspect.LiteralType():
            return serializers.ChoiceField(info.values, **options)
        case inspect.StructType():
            return serializer_for(info.cls)(**options)
        case inspect.ListType():
            return serializers.ListField(child=_field(info.item_type), **options)
        case inspect.DictType():
            return serializers.DictField(child=_field(info.value_type), **options)
    return _SCALARS[type(info)](**options)
