_target_: hydra_plugins.dimlab_sweeper.sweeper.DimlabSweeper
params: {}  # KEY: VALUES, written as on the command line
grids: []  # several such mappings: the sweep is their union, each on top of `params`
