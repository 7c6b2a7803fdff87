"""The admin of what staff decide, and the base that every other admin builds on."""
