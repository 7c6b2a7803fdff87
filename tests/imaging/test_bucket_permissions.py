import json
import re

import pytest

from backends.outages import Unavailable
from imaging import storage
from linkcard.doctor import stores as doctor
from linkcard.doctor.runner import Fault, Risk
from settings import stores
from tests.support.asking import card_of
from tests.support.processes import ROOT
from tests.support.s3 import PolicedBucket
from tests.support.sites import eventually, image, page

KEY, DIGEST = "ab" * 16, "c" * 12


@pytest.fixture
def bucket(settings, monkeypatch, tmp_path):
    with PolicedBucket() as bucket:
        for name, value in bucket.env.items():
            monkeypatch.setenv(name, value)
        settings.STORAGES = settings.STORAGES | {"default": stores.image_storage(tmp_path)}
        yield bucket


def test_images_and_their_variants_are_served_without_the_right_to_list(bucket, api, site):
    bucket.granted.remove("s3:ListBucket")
    site.routes |= {"/": page(image="/a"), "/a": image()}
    address = card_of(api, site.url())["image"]["url"]
    for wanted in (f"{address}?w=320", address.replace(".webp", ".jpg"), address):
        assert api.get(wanted).status_code == 200
    assert site.hits("/a") == 1


def test_a_bucket_that_refuses_everything_is_down_until_it_relents(bucket):
    storage.write(KEY, DIGEST, b"stored")
    bucket.granted.clear()
    with pytest.raises(Unavailable):
        storage.read(KEY, DIGEST)
    bucket.granted |= {"s3:GetObject", "s3:PutObject"}
    assert eventually(lambda: not storage._breaker.is_down, 30)
    assert (storage.read(KEY, DIGEST), storage.read(KEY, "0" * 12)) == (b"stored", None)


@pytest.mark.parametrize(
    ("permission", "verdict"),
    [
        ("s3:PutObject", Fault),
        ("s3:GetObject", Fault),
        ("s3:DeleteObject", Fault),
        ("s3:ListBucket", Risk),
    ],
)
def test_doctor_names_the_missing_permission(bucket, permission, verdict):
    bucket.granted.remove(permission)
    with pytest.raises(verdict, match=permission):
        doctor.storage()


def test_the_policy_in_the_docs_is_enough(bucket):
    policy = re.search(r"(?s)```json\n(.*?)```", (ROOT / "docs/deploy.md").read_text())[1]
    bucket.granted = {name for rule in json.loads(policy)["Statement"] for name in rule["Action"]}
    assert doctor.storage() == "A test file was written, read and deleted."
    assert not bucket.files
