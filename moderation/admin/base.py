"""The base of every model's admin: lists that stay fast on large tables, and audited changes."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.contrib.admin.views.main import ORDER_VAR, ChangeList
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import capfirst

from fetcher.urls import InvalidURL
from moderation import audit
from moderation.models import Action
from moderation.targets import Target

M = TypeVar("M", bound=Model)

MAX_COUNT = 1000

if TYPE_CHECKING:
    from django.contrib.admin import ModelAdmin
else:

    class ModelAdmin(admin.ModelAdmin, Generic[M]):
        """Django's is generic only in its stubs."""


def count_some(queryset: QuerySet[Any]) -> int:
    """Count the rows, stopping at one more than `MAX_COUNT`."""
    return queryset.order_by().values("pk")[: MAX_COUNT + 1].count()


class CappedPaginator(Paginator):  # type: ignore[type-arg]
    """Pages through the first `MAX_COUNT` rows. Searching reaches the others."""

    object_list: Any

    @cached_property
    def _found(self) -> int:
        return count_some(self.object_list)

    @cached_property
    def count(self) -> int:
        return min(self._found, MAX_COUNT)

    @property
    def is_capped(self) -> bool:
        return self._found > MAX_COUNT


class QuickChangeList(ChangeList):
    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
        """Ignore sorting by columns outside `sortable_by`. Django only hides their links."""
        sortable = self.sortable_by or ()
        allowed = {str(n) for n, name in enumerate(self.list_display) if name in sortable}
        if not set(str(self.params.get(ORDER_VAR, "")).replace("-", "").split(".")) <= allowed:
            self.params.pop(ORDER_VAR, None)
        return super().get_ordering(request, queryset)


class StaffAdmin(ModelAdmin[M]):
    """Use only indexed fields in `ordering`, `sortable_by`, `list_filter` and `lookups`.

    Additions, changes and deletions go to the audit trail in place of Django's own log, which
    can be edited and which no erasure reaches.
    """

    paginator = CappedPaginator
    list_per_page = 50
    list_max_show_all = 0
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by = ()
    lookups: tuple[str, ...] = ()  # Fields that a link may filter by, beside `list_filter`.

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return QuickChangeList

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        filters = (each[0] if isinstance(each, tuple) else each for each in self.list_filter)
        names = [str(getattr(each, "parameter_name", each)) for each in (*filters, *self.lookups)]
        is_ours = lookup.partition("__")[0] in {name.partition("__")[0] for name in names}
        return is_ours and "\0" not in value and super().lookup_allowed(lookup, value, request)

    def response_action(self, request: HttpRequest, queryset: QuerySet[M], *args: Any) -> Any:
        if request.POST.get("select_across") == "1" and count_some(queryset) > MAX_COUNT:
            complaint = f"That is more than {MAX_COUNT:,} rows. Narrow the list first."
            self.message_user(request, complaint, messages.ERROR)
            return None
        return super().response_action(request, queryset, *args)

    def audit_subject(self, obj: M) -> Target | str:
        return str(obj)

    def log_addition(self, request: HttpRequest, obj: M, message: Any) -> Any:
        self._record(request, Action.ADD, obj, message)

    def log_change(self, request: HttpRequest, obj: M, message: Any) -> Any:
        self._record(request, Action.CHANGE, obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[M]) -> Any:
        for obj in queryset:
            self._record(request, Action.DELETE, obj, "")

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        """List the new values of the changed fields, where Django lists only their names."""
        changed = [name for name in form.changed_data if "password" not in name]
        values = (f"{form[name].label}: {_shown(form.cleaned_data.get(name))}" for name in changed)
        return "; ".join(values) or ("Password" if form.changed_data else "")

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        obj = self.get_object(request, unquote(object_id))
        may_see = obj is not None and self.has_view_or_change_permission(request, obj)
        query = {"q": str(self.audit_subject(obj))} if obj and may_see else {}
        return redirect(f"{reverse('admin:moderation_auditentry_changelist')}?{urlencode(query)}")

    def _record(self, request: HttpRequest, action: Action, obj: M, message: Any) -> None:
        actor, kind = audit.staff_member(request), str(self.opts.verbose_name)
        audit.record(actor, action, self.audit_subject(obj), str(message or ""), kind=kind)


class ReadOnlyAdmin(StaffAdmin[M]):
    """For rows that staff act on, but never edit in a form."""

    def search(self, queryset: QuerySet[M], text: str) -> QuerySet[M]:
        """Search by an index, because Django's own search scans. May raise `InvalidURL`."""
        return queryset  # For a list that has no search box.

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[M], search_term: str
    ) -> tuple[QuerySet[M], bool]:
        text = search_term.strip()
        try:
            return self.search(queryset, text) if text else queryset, False
        except InvalidURL as error:
            self.message_user(request, str(error), messages.WARNING)
            return queryset.none(), False

    def get_readonly_fields(self, request: HttpRequest, obj: M | None = None) -> Any:
        return self.fields or ()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = {"title": capfirst(self.opts.verbose_name_plural)}
        return super().changelist_view(request, title | (extra_context or {}))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False


def _shown(value: object) -> str:
    if isinstance(value, list | QuerySet):
        value = ", ".join(map(str, value))
    return "(empty)" if value in (None, "") else str(value)
