"""The isolated side of a fetch: requests, redirects and reading what arrives."""
