"""The egress proxy, which enforces the address policy out of a compromised worker's reach."""
