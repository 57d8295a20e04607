"""Entity linking: which known entity, if any, each chain of mentions refers to."""
