# @package _global_
# Spectral clustering's coordinates as features, against PCA and KPCA, on UCI tables, USPS and MSTAR.
hydra:
  sweeper:
    params:
      reducer: pca,kpca,njw,self_tuning
      classifier: knn,svm
      dims: [2, 5, 10, 20, 40]
    grids:
      - dataset: ionosphere,sonar
      - dataset: usps
        protocol: per_class
        protocol.train: 50
        protocol.repeats: 2
      - dataset: mstar
        dataset.n_classes: 3
