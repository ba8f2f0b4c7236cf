# @package _global_
# Scaling cuts against PCA, LDA and MMC, on UCI tables, faces and Indian Pines (random pixels, as in print).
hydra:
  sweeper:
    params:
      reducer: none,pca,lda,mmc,sc,lsc,odlsc
    grids:
      - dataset: ionosphere,sonar,vehicle
      - dataset: orl_32,yale_32
        preprocess: unit_norm
        protocol: per_class
        protocol.train: 5
      # As in the literature. Neighbouring pixels flatter this split: protocol=blocks keeps them apart.
      - dataset: indian_pines
        protocol: per_class
        protocol.train: 0.1
        protocol.repeats: 3
