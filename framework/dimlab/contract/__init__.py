"""What every component must keep to, as checks that run on built-in and third-party ones alike."""
