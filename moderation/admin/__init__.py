"""The moderation admin, and the base classes of every other admin."""

from django.contrib import admin

from moderation.admin import accounts, audit, block_lists, reports, rules, takedowns, usage, users  # noqa: F401

admin.site.site_header = admin.site.site_title = "Linkcard"
admin.site.index_title = "Support desk"
