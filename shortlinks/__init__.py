"""Short links: codes, redirects, clicks, expiry and import."""

from backends import moved

moved.install()
