"""Where runs are computed: supervised processes on this machine, or on a Dask cluster."""
