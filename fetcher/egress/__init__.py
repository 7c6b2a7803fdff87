"""The guarded HTTP transport. Other code uses it through `fetcher.client`."""
