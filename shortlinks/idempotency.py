"""Makes a retried create safe: the same `Idempotency-Key` gives the same links."""

from collections.abc import Sequence
from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from backends.web.problems import Problem
from fetcher.links import digest
from moderation.audit import Actor
from moderation.models import Account
from shortlinks.links import LinkBatch
from shortlinks.models import Receipt, ShortLink
from shortlinks.validation import LinkInput

RETENTION = timedelta(days=1)


def create_once(
    account: Account, wanted: Sequence[LinkInput], key: str, actor: Actor | None = None
) -> list[ShortLink]:
    if not key:
        return LinkBatch(account, wanted, actor).save()
    key, request = _receipt_key(account, key), fingerprint(wanted)
    if receipt := Receipt.objects.filter(key=key).first():
        return _links_of(receipt, request)
    order = LinkBatch(account, wanted, actor)
    with transaction.atomic():
        # A concurrent request with this key locks the row, so we wait and return its links.
        receipt, is_first = Receipt.objects.get_or_create(key=key, defaults={"request": request})
        if not is_first:
            return _links_of(receipt, request)
        links = order.save()
        receipt.link_ids = [link.pk for link in links]
        receipt.save(update_fields=["link_ids"])
    return links


def was_used(account: Account, key: str) -> bool:
    return Receipt.objects.filter(key=_receipt_key(account, key)).exists()


def fingerprint(wanted: Sequence[LinkInput]) -> str:
    """A hash of the request. With a password it is keyed, or that could be guessed from it."""
    text = msgspec.json.encode(wanted, order="sorted").decode()
    if any(wishes.get("password") for wishes in wanted):
        text = salted_hmac("link request", text, algorithm="sha256").hexdigest()
    return digest(text)


def sweep() -> None:
    Receipt.objects.filter(made_at__lt=timezone.now() - RETENTION).delete()


def _receipt_key(account: Account, key: str) -> str:
    return digest(f"{account.pk} {key}")


def _links_of(receipt: Receipt, request: str) -> list[ShortLink]:
    if receipt.request != request:
        detail = "This Idempotency-Key has been used for a different request."
        raise Problem(422, detail, "idempotency_key_reused")
    links = ShortLink.objects.live().with_clicks().in_bulk(receipt.link_ids)
    if len(links) < len(set(receipt.link_ids)):
        raise Problem(410, "A link that this Idempotency-Key made has been deleted since.", "gone")
    return [links[link_id] for link_id in receipt.link_ids]
