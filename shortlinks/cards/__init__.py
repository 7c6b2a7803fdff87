"""The preview cards of short links."""
