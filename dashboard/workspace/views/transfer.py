"""Importing a file of links, with a preview first, and exporting them all."""

import csv

from django import forms
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.http import require_safe

from backends.web.problems import Problem
from backends.web.routes import route_limits
from dashboard.models import ImportJob, Membership, Role
from dashboard.workspace import imports, once, pages
from dashboard.workspace.access import member_view
from shortlinks.models import ShortLink
from shortlinks.transfer import cells, exporting
from shortlinks.validation import plain

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 2**20
TOO_LARGE = f"A file may have {MAX_MEGABYTES} MB. Split it, or ask the operator to import it."
SHOWN_LINES = 50
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "mac-roman": "Western, Mac",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
}


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text=f"CSV, up to {MAX_MEGABYTES} MB.",
        widget=forms.FileInput({"data-max-bytes": MAX_BYTES, "data-too-large": TOO_LARGE}),
    )
    date_order = forms.ChoiceField(
        label="03/04/2025 means",
        required=False,
        choices={"": "Detect it", "day-first": "3 April", "month-first": "March 4"},
    )
    encoding = forms.ChoiceField(required=False, choices={"": "Detect it", **ENCODINGS})

    def clean(self) -> None:
        if (file := self.cleaned_data.get("file")) and file.size > MAX_BYTES:
            self.add_error("file", TOO_LARGE)


@route_limits(body_bytes=MAX_BYTES + 2**20)
@member_view(Role.EDITOR)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    jobs = imports.of_account(member.account).defer("report")
    try:
        if form.is_valid():
            with once.first_time(request, member) as is_first:
                job = _upload(member, form) if is_first else jobs.first()
            return (
                pages.go_to("import-job", member, job.pk) if job else pages.go_to("import", member)
            )
    except Problem as problem:
        form.add_error(None, problem.detail)
    status = 400 if form.errors else 200
    return pages.render(request, "transfer/index", member, status=status, form=form, jobs=jobs[:10])


@member_view(Role.EDITOR)
def show(request: HttpRequest, member: Membership, job_id: int) -> HttpResponse:
    job = get_object_or_404(imports.of_account(member.account), pk=job_id)
    match request.POST.get("action"):
        case "confirm":
            imports.confirm(job, member.actor)
            return pages.go_to("import-job", member, job.pk)
        case "discard":
            imports.discard(job)
            return pages.go_to("import", member)
    outcomes = job.report.get("outcomes", {})
    return pages.render(
        request,
        "transfer/job",
        member,
        job=job,
        report=job.report,
        has_changes=any(n for name, n in outcomes.items() if name not in ("unchanged", "refused")),
        shown=SHOWN_LINES,
    )


@member_view(Role.EDITOR)
@require_safe
def bad_rows(request: HttpRequest, member: Membership, job_id: int) -> HttpResponse:
    job = get_object_or_404(imports.of_account(member.account), pk=job_id)
    response = HttpResponse(headers=pages.csv_headers("bad-rows"))
    rows = ((line, cells.disarmed(cause)) for line, cause in job.report.get("refusals", []))
    csv.writer(response).writerows([("line", "cause"), *rows])
    return response


@member_view(Role.EDITOR)  # Not for viewers, because the file holds the hashes of passwords.
@require_safe
def export(request: HttpRequest, member: Membership) -> StreamingHttpResponse:
    lines = exporting.lines(ShortLink.objects.ever_of(member.account))
    return StreamingHttpResponse(lines, headers=pages.csv_headers(f"links-{timezone.now():%F}"))


def _upload(member: Membership, form: UploadForm) -> ImportJob:
    given = form.cleaned_data
    name, data = plain(given["file"].name, 150), given["file"].read()
    return imports.upload(member.account, name, data, given["encoding"], given["date_order"])
