"""Relations: within a sentence, between entities, from rules, and their qualifiers."""
