"""The vocabularies in which evidence is written and read."""

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "dcterms": "http://purl.org/dc/terms/",
    "prov": "http://www.w3.org/ns/prov#",
    "nif": "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#",
    "itsrdf": "http://www.w3.org/2005/11/its/rdf#",
    "iobie": "urn:iobie:vocab:",
}

SCHEMA_ORG = "https://schema.org/", "http://schema.org/"
"""For amounts. An ontology may give the prefix `schema` to either."""
BUILT_IN_QUALIFIERS = "time", "start", "end"
