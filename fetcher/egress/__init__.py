"""The guarded way out to the web. Other code comes in through `fetcher.client`."""
