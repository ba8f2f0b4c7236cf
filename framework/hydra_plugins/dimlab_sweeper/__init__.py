"""The Hydra sweeper of `dimlab run`."""
