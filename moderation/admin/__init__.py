"""The admin of what staff decide, and the base that every other admin builds on."""

from django.contrib import admin

from moderation.admin import accounts, audit, reports, rules, takedowns, users  # noqa: F401

admin.site.site_header = admin.site.site_title = "Linkcard"
admin.site.index_title = "Support desk"
