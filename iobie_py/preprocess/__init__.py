"""From text to columns: spaCy, the NLTK chunker and the lexicon."""
