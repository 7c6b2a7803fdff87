"""Image storage in an S3 bucket."""

from http import HTTPStatus
from typing import Any

from botocore.exceptions import ClientError
from django.core.files import File
from django.core.files.base import ContentFile
from storages.backends.s3 import S3Storage


class BucketStorage(S3Storage):  # type: ignore[misc]
    """Reads a file with one GET. `S3Storage` is made for large files, and sends two HEADs first."""

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        try:
            found = self.connection.meta.client.get_object(
                Bucket=self.bucket_name, Key=self._normalize_name(name)
            )
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] == HTTPStatus.NOT_FOUND:
                raise FileNotFoundError(name) from None
            raise
        return ContentFile(found["Body"].read(), name)
