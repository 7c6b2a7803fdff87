"""Everything that touches the outside web. It has no models, so that it can run isolated."""

from backends import moved

moved.install()
