"""Short links: codes, redirects, clicks, expiry and import."""
