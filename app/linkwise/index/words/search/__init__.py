"""Match a search: words with their other spellings, phrases, and the names of pages."""
