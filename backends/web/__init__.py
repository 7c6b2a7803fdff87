"""HTTP plumbing that the apps share: errors, long polls, fast paths and the WSGI bridge."""
