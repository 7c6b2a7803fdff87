"""One module for each field of a card, each with its ordered table of rules."""
