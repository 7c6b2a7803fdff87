"""The workspace's views: thin ways into the functions that the API calls too."""
