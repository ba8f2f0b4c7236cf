"""From files to rows. Data set plugins may import these modules."""
