"""Django's settings, and the only code that reads the environment."""

from backends import moved

moved.install()
