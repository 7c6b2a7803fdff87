"""The pages for people: the workspace, the page at / that tries a link, and the API docs."""
