"""The short hosts on which an account may make links. The operator reserves them in the admin."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from dashboard.models import Membership, Role
from dashboard.workspace import pages
from dashboard.workspace.access import member_view
from dashboard.workspace.forms.filters import MAIN_HOST
from shortlinks import hosts
from shortlinks.editing import reservations


@member_view(Role.VIEWER)
@require_safe
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    reserved = set(member.account.reserved_hosts.values_list("domain", flat=True))
    rows = [
        {
            "start": hosts.short_url((domain, "")),
            "value": domain or MAIN_HOST,
            "is_reserved": domain in reserved,
        }
        for domain in reservations.domains_for(member.account)
    ]
    return pages.render(request, "settings/hosts", member, hosts=rows)
