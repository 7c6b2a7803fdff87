"""What staff decide: accounts, keys, domain rules, takedowns, reports and the audit trail."""
