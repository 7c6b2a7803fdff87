"""oEmbed: finds a link's endpoint, and merges its response into the page."""
