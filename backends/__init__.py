"""The few primitives that hold shared state, each on Redis and in-process."""
