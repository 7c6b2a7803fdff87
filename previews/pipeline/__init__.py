"""The trusted steps that turn a fetch's result into a stored card."""
