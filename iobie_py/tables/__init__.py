"""The columns that every part shares: tokens, spans, mentions, pairs and annotations."""
