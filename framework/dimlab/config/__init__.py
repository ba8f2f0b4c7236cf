"""From a command line to runs. The only corner of the core that knows Hydra."""
