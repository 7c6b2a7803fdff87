"""The trusted side of a fetch: queuing it, the messages, and checking what comes back."""
