"""From text to columns: layout, spaCy, lexemes and the NLTK chunker."""
