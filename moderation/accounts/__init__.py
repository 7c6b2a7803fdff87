"""Who is calling and what they may do: keys, scopes, quotas and sign-in limits."""
