"""Short hosts that are reserved for one account. Links that are there already keep working."""

from functools import cached_property

from django.conf import settings

from moderation.models import Account
from shortlinks.errors import InvalidLink
from shortlinks.hosts import MAIN
from shortlinks.models import ReservedHost, ShortLink


class Reservations:
    """Checks new links. It reads the table at most once, so use one for a batch."""

    def allows(self, account_id: int | None, domain: str) -> bool:
        return domain == MAIN or self._holders.get(domain, account_id) == account_id

    def check(self, link: ShortLink) -> None:
        if not self.allows(link.account_id, link.domain):
            detail = f"The short host {link.domain} is reserved for another account."
            raise InvalidLink("domain", detail, "domain_reserved", 403)

    @cached_property
    def _holders(self) -> dict[str, int]:
        return dict(ReservedHost.objects.values_list("domain", "account"))


def domains_for(account: Account) -> list[str]:
    """The domains on which the account may make links, starting with the main host."""
    reservations = Reservations()
    domains = [MAIN, *settings.LINKCARD_SHORT_HOSTS]
    return [domain for domain in domains if reservations.allows(account.pk, domain)]
