"""Makes a double click or a reload create one thing. The form holds `{% once_token %}`."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.http import HttpRequest

from dashboard.models import Membership
from fetcher.links import digest
from shortlinks.models import Receipt

FIELD = "once"


@contextmanager
def first_time(request: HttpRequest, member: Membership) -> Iterator[bool]:
    """A transaction, and whether this form is being sent for the first time.

    A second request waits for the first one's receipt. If the first fails, so does its receipt.
    """
    token = request.POST.get(FIELD)
    key = digest(f"form {member.pk} {request.path} {token}")
    with transaction.atomic():
        yield not token or Receipt.objects.get_or_create(key=key)[1]
