"""Routes that speak other services' protocols, over the same cards, keys and limits."""
