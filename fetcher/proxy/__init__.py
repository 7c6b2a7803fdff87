"""The egress proxy: the address policy, enforced where a taken-over worker cannot change it."""
