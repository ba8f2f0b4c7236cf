# @package _global_
# PCA, LDA, MMC, LPP and their kernel forms on the ORL and Yale faces.
defaults:
  - override /protocol: per_class

protocol:
  train: 5

hydra:
  sweeper:
    params:
      reducer: none,pca,lda,mmc,lpp,kpca,kfda,kmmc,klpp
    grids:
      - dataset: orl
        dataset.size: [28, 23]
      - dataset: yale
        dataset.size: [30, 40]
