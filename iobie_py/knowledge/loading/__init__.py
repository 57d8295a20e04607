"""Ontology files to indexed triples, with what is amiss in them."""
