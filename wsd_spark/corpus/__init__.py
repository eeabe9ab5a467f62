"""From files to documents: listing, downloading, splitting and reading them."""
