"""Views of a parsed page that the field rules share."""
