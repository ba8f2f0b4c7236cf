"""The bases of the four kinds of plugin component."""
