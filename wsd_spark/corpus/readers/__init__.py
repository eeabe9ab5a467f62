"""One reader for each input format. Each turns a span of a file into batches of documents."""
