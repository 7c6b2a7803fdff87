"""Events: what accounts hear of their cards and short links, by feed and by webhook."""
