"""Our own copies of the images that cards use."""

from backends import moved

moved.install()
