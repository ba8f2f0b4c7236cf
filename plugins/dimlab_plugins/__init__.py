"""The built-in plugins. They reach the core through the same entry points as any other."""
