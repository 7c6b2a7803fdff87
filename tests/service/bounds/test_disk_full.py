"""With a full disk, reads go on, the cause is named, and the service heals by itself."""

import errno
import os
from contextlib import suppress
from pathlib import Path

import pytest
from botocore.exceptions import ClientError

from imaging import storage
from imaging.storage.folder import FolderStorage
from linkcard.doctor import stores as doctor
from linkcard.doctor.runner import Fault
from tests.support.asking import card_of
from tests.support.processes import Process, free_port, program
from tests.support.sites import eventually, image, page
from tests.support.stack import Stack

FULL = "The disk of the database is full."
MOUNT = 'mount -t tmpfs -o size=16m tmpfs "$0" && echo mounted && exec sleep 900'
# What PostgreSQL raises when a table cannot grow, for new links and for new tables.
REFUSE = """
CREATE FUNCTION no_row() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
CREATE FUNCTION no_table() RETURNS event_trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
CREATE TRIGGER no_row BEFORE INSERT ON shortlinks_shortlink EXECUTE FUNCTION no_row();
CREATE EVENT TRIGGER no_table ON ddl_command_start WHEN TAG IN ('CREATE TABLE AS')
    EXECUTE FUNCTION no_table();
"""


class SmallDiskStack(Stack):
    """The embedded size, on a small file system in a mount namespace of its own."""

    def start(self):
        unshare = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", MOUNT, self.folder]
        disk = self.parts["disk"] = Process(unshare, is_ready=lambda: "mounted" in disk.log)
        self.filler = Path(f"/proc/{disk.start().pid}/root{self.folder}/filler")
        return super().start()

    def command(self, arguments, env):
        enter = ["-t", self.parts["disk"].pid, "--user", "--mount", "--preserve-credentials"]
        return [program("nsenter"), *enter, *super().command(arguments, env)]


def test_embedded(site):
    site.routes |= {"/": page(image="/a"), "/a": image(), "/after": page()}
    port = free_port()
    with SmallDiskStack("embedded", env={"LINKCARD_METRICS_PORT": str(port)}) as stack:
        picture = eventually(lambda: stack.card(site.url())["image"], 30)["url"]
        code = stack.post("/api/v1/links", {"url": site.url()}).json()["code"]
        with suppress(OSError):
            stack.filler.write_bytes(bytes(2**24))
        refusal = stack.post("/api/v1/links", {"url": site.url()})
        assert (refusal.status_code, refusal.json()["detail"]) == (503, FULL)
        for path in (f"{picture}?w=320", picture.replace(".webp", ".jpg"), picture):
            assert stack.get(path).status_code == 200
        assert stack.get(f"/s/{code}").status_code == 302
        assert stack.get("/api/v1/links").ok
        assert stack.get("/readyz").json()["detail"] == FULL
        assert FULL in stack.run("doctor", "--timeout", "90", check=False).stdout
        metrics = stack.get(f"http://127.0.0.1:{port}/metrics").text
        assert 'linkcard_disk_full{part="database"} 1.0' in metrics

        stack.filler.unlink()
        assert eventually(lambda: stack.get("/readyz?strict").ok, 30)
        assert stack.card(site.url("/after"))["status"] == "ready"


def test_every_process_names_a_full_postgresql(full_stack, site):
    stack = full_stack
    for statement in REFUSE.split(";\n"):
        stack.sql(statement)
    try:
        assert stack.post("/api/v1/links", {"url": site.url()}).json()["detail"] == FULL
        other = stack.bases[1]
        assert eventually(lambda: stack.get("/readyz", base=other).json().get("detail") == FULL, 30)
        assert stack.get("/api/v1/links").ok
        assert FULL in stack.run("doctor", "--timeout", "90", check=False).stdout
    finally:
        stack.sql("DROP FUNCTION no_row, no_table CASCADE")
    assert eventually(lambda: all(stack.get("/readyz", base=base).ok for base in stack.bases), 30)


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.EDQUOT, os.strerror(errno.EDQUOT)),
        ClientError({"ResponseMetadata": {"HTTPStatusCode": 507}}, "PutObject"),
        ClientError({"Error": {"Code": "QuotaExceeded"}}, "PutObject"),
    ],
)
def test_a_full_image_storage_is_still_read(api, site, monkeypatch, error):
    def refuse(*arguments):
        raise error

    site.routes |= {"/": page(image="/a"), "/a": image()}
    picture = card_of(api, site.url())["image"]["url"]
    with monkeypatch.context() as patch:
        patch.setattr(FolderStorage, "_save", refuse)
        assert [api.get(path).status_code for path in (f"{picture}?w=320", picture)] == [200, 200]
        assert storage.disk.is_full()
        with pytest.raises(Fault, match="image storage is full"):
            doctor.storage()
    assert eventually(lambda: not storage.disk.is_full(), 30)
