"""People: memberships, invitations, second factors and password recovery."""
