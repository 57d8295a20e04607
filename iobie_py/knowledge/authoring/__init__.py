"""For the ontology's author: write one from a corpus, check it, and try its rules."""
