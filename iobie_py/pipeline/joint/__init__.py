"""Joint inference over types, coreference and relations, by belief propagation."""
