"""The inputs and the arithmetic behind `benchmarks.capacity`."""
