# @package _global_
# Linear and kernel methods on the bundled digits, in a few seconds.
defaults:
  - override /dataset: digits
  - override /protocol: per_class

protocol:
  train: 30
  repeats: 5

hydra:
  sweeper:
    params:
      reducer: none,pca,lda,mmc,kpca,kfda,kmmc
