"""Serializer fields that more than one route needs."""

from typing import Any, NoReturn

from rest_framework import serializers

from fetcher import urls


class AddressField(serializers.CharField):
    """A URL as a person would type it. Whatever is wrong with it has the code `invalid_url`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.validators = []

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self._refuse("The URL must be a string.")
        try:
            return urls.typed_address(data)
        except urls.InvalidURL as error:
            self._refuse(str(error))

    def fail(self, key: str, **kwargs: Any) -> NoReturn:
        self._refuse("The URL is missing.")

    def _refuse(self, cause: str) -> NoReturn:
        raise serializers.ValidationError(cause, code="invalid_url")
