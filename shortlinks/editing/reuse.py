"""`reuse`: a create gives the account's link that has the same target and settings, if any."""

from collections import defaultdict
from collections.abc import Sequence

from moderation.models import Account
from shortlinks.editing import passwords
from shortlinks.models import SETTINGS, ShortLink, TargetStart
from shortlinks.validation import LinkInput

COMPARED = ["domain", *(name for name in SETTINGS if name not in ("tag_text", "password_hash"))]
MAX_PASSWORD_CHECKS = 3  # For each link, because a check is slow.


def within_batch(drafts: list[ShortLink], wanted: Sequence[LinkInput]) -> list[ShortLink]:
    """The drafts, with an earlier equal one in the place of each that asks for reuse."""
    earlier: defaultdict[str, list[ShortLink]] = defaultdict(list)
    results = []
    for draft, wishes in zip(drafts, wanted, strict=True):
        equal = (
            link
            for link in (earlier[draft.url] if wishes.get("reuse") else ())
            # In one batch, equal passwords have equal hashes.
            if _is_alike(link, draft, wishes) and link.password_hash == draft.password_hash
        )
        results.append(next(equal, draft))
        if results[-1] is draft:
            earlier[draft.url].append(draft)
    return results


def from_table(
    account: Account, drafts: list[ShortLink], wanted: Sequence[LinkInput]
) -> list[ShortLink]:
    """The same with stored links. Call it in the transaction that saves the remaining drafts."""
    # The lock makes concurrent requests take turns, so that they end up with one link.
    Account.objects.select_for_update(no_key=True).get(pk=account.pk)
    return [
        (wishes.get("reuse") and _stored(account, draft, wishes)) or draft
        for draft, wishes in zip(drafts, wanted, strict=True)
    ]


def _stored(account: Account, draft: ShortLink, wishes: LinkInput) -> ShortLink | None:
    same_target = ShortLink.objects.alias(start=TargetStart("url")).filter(
        start=draft.url[: TargetStart.LENGTH], account=account, url=draft.url
    )
    found = [link for link in same_target.with_clicks() if _is_alike(link, draft, wishes)]
    password = wishes.get("password") or ""
    for link in sorted(found, key=lambda link: -link.pk)[:MAX_PASSWORD_CHECKS]:
        if not password or passwords.matches(password, link.password_hash):
            link.is_reused = True
            return link
    return None


def _is_alike(link: ShortLink, draft: ShortLink, wishes: LinkInput) -> bool:
    """Whether the link can stand for the draft, but for which password it has."""
    return (
        (link.code == draft.code or not (wishes.get("code") or "").strip())
        and all(getattr(link, name) == getattr(draft, name) for name in COMPARED)
        and set(link.tags) == set(draft.tags)
        and link.has_password == draft.has_password
        and not link.is_used_up
    )
