"""Database helpers that both sizes share."""
