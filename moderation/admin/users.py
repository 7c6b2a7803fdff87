"""Django's own admins of users and groups, with their changes on the audit trail."""

from django.contrib import admin
from django.contrib.auth import admin as stock
from django.contrib.auth.models import Group, User

from moderation.admin.base import StaffAdmin

admin.site.unregister([User, Group])


@admin.register(User)
class UserAdmin(StaffAdmin[User], stock.UserAdmin):  # type: ignore[type-arg]
    pass


@admin.register(Group)
class GroupAdmin(StaffAdmin[Group], stock.GroupAdmin):
    pass
