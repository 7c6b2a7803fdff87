"""What the support desk's pages and commands share: reading pasted text, and telling outcomes."""
