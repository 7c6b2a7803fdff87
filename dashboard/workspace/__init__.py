"""The workspace at /app/, where an account's members manage its short links."""
