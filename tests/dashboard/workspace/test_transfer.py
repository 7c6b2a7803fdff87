from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from dashboard.models import ImportJob
from dashboard.workspace import imports
from moderation.models import AuditEntry
from shortlinks.models import ShortLink
from tests.dashboard.workspace.support import TARGET, Person
from tests.support.sites import eventually

FILE = f"code,url\nsale,{TARGET}\nbad,javascript:x\nmenu,{TARGET}/menu\n".encode()


def upload(person, data=FILE, **fields):
    return person.send("import", file=SimpleUploadedFile("links.csv", data), **fields)


def finished():
    eventually(lambda: not ImportJob.objects.filter(state__in=ImportJob.BUSY).exists())
    return ImportJob.objects.latest("pk")


def test_an_import_is_previewed_confirmed_once_and_lists_its_bad_rows(editor):
    upload(editor, once="a"), upload(editor, once="a")
    path = f"import/{finished().pk}"
    preview = editor.get(path).text
    assert all(text in preview for text in ("To create</dt><dd>2", "Line 3", "/s/sale"))
    assert (ImportJob.objects.count(), ShortLink.objects.count()) == (1, 0)
    editor.send(path, action="confirm"), editor.send(path, action="confirm")
    assert (finished().state, finished().lines_done, bytes(finished().data)) == ("done", 4, b"")
    assert {link.code for link in editor.account.short_links.all()} == {"sale", "menu"}
    assert editor.get(f"{path}/bad-rows.csv").text.splitlines()[1].startswith("3,")
    assert AuditEntry.objects.filter(actor="eli", kind=imports.KIND).count() == 2


def test_the_preview_says_which_addresses_change_and_when_nothing_does(editor):
    ours = f"{settings.LINKCARD_PUBLIC_URL}/s/b"
    data = f"short_url,url\nhttps://old.example/café,{TARGET}\n{ours},{TARGET}"
    upload(editor, data.encode())
    path = f"import/{finished().pk}"
    assert all(text in editor.get(path).text for text in ("not serve old.example, so", "/s/café"))
    editor.send(path, action="confirm"), finished()
    upload(editor, data.encode())
    assert "Nothing to import" in editor.get(f"import/{finished().pk}").text


def test_a_file_that_cannot_be_read_says_why(editor):
    assert "empty" in upload(editor, b"").text
    assert upload(editor, encoding="rot13").status_code == 400
    undecided = f"code,url,created\nsale,{TARGET},03/04/2025".encode()
    for data, cause in [(b"PK\x03\x04", "workbook"), (undecided, "Dates and encoding")]:
        upload(editor, data)
        assert cause in finished().failure
        assert "--" not in finished().failure


def test_another_accounts_export_changes_nothing_of_theirs(editor):
    zed = Person("zed", "Bakery")
    zed.link(code="bread")
    theirs = zed.get("export.csv").getvalue()
    assert b"bread" not in editor.get("export.csv").getvalue()
    upload(editor, theirs.replace(TARGET.encode(), b"http://127.0.0.1:9/stolen"))
    editor.send(f"import/{finished().pk}", action="confirm")
    assert finished().report["outcomes"]["refused"] == 1
    assert ShortLink.objects.values_list("account", "url").get() == (zed.account.pk, TARGET)


def test_a_job_whose_worker_was_lost_is_run_again_but_not_for_ever(editor):
    held = {"data": FILE, "state": "importing", "leased_until": timezone.now() + imports.LEASE}
    job = editor.account.imports.create(**held)
    imports.run(job.pk)
    assert "is being read" in upload(editor).text
    assert not ShortLink.objects.exists()
    ImportJob.objects.update(leased_until=timezone.now())
    imports.heal()
    assert finished().state == "done"
    editor.account.imports.create(data=FILE, attempts=imports.MAX_ATTEMPTS)
    imports.heal()
    assert "interrupted" in finished().failure
