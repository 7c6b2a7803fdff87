"""oEmbed: which endpoint to ask about a link, and what to take from its answer."""
