"""Cards: their table and cache, the pipeline that fills them, and their API."""

from backends import moved

moved.install()
