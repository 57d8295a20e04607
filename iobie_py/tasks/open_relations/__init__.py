"""Open relations: the verbs, nouns and prepositions that join two arguments in a parse."""
