# @package _global_
# KPCA, KFDA and KMMC on the ORL faces, after Yang, Ye and Li (2016).
defaults:
  - override /dataset: orl
  - override /protocol: per_class
  - override /kernel: rbf

dataset:
  size: [28, 23]
protocol:
  shuffle: false
kernel:
  gamma: 0.03125

hydra:
  sweeper:
    params:
      protocol.train: 4,5,6
      reducer: kpca,kmmc,kfda
      reducer.normalize: feature,coefficients
      reducer.ridge: auto,0
      dims: range(2,21,2)
