"""Accounts, keys, domain rules, takedowns, reports and the audit trail."""
