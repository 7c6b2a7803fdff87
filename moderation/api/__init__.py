"""What every API route shares (keys, scopes and errors), and the moderation routes."""
