# @package _global_
# Fisher's discriminant against plain nearest neighbour, and the remedies for a singular scatter.
defaults:
  - override /protocol: per_class

protocol:
  train: 0.5

hydra:
  sweeper:
    params:
      reducer: none,lda,fisherface,null_lda,direct_lda,mmc
      reducer.ridge: auto,0
    grids:
      - dataset: random_classes
      - dataset: orl
        dataset.size: [28, 23]
