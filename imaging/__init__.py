"""Our own copies of the images that cards use."""
