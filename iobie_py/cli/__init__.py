"""The command line. Commands import the library late, so that `--help` is quick."""
