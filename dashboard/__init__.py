"""The pages for people: the one at / that tries a link, and the API's browsable description."""
