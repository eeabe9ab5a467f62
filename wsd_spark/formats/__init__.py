"""Other tools' files: word2vec, AdaGram.jl and Parquet."""
