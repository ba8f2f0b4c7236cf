"""What runs measured."""
