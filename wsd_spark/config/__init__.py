"""Settings: their definitions, and loading them from TOML."""
