"""Instance-context embeddings (Kågebäck et al. 2015): skip-gram vectors, then a clustering of each word's contexts."""
