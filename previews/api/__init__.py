"""The preview routes."""
