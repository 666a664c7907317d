"""What every stage shares: diagnostics, errors, options, files, the cache, and the loading of parsers and templates."""
