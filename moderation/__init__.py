"""Accounts, keys, domain rules, takedowns, reports and the audit trail."""

from backends import moved

moved.install()
