# @package _global_
# Kernel scaling cuts against KPCA and KFDA, on UCI tables and MSTAR.
hydra:
  sweeper:
    params:
      reducer: none,kpca,kfda,ksc,klsc
    grids:
      - dataset: ionosphere,sonar,vehicle
      - dataset: mstar
