"""The public functions that span several parts of the package. `iobie_py` exports them."""
