"""A card as clients get it: as data, as HTML and in a terminal."""
