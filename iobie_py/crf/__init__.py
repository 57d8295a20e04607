"""Linear-chain CRFs over arrays: CRFsuite trains them, NumPy decodes whole batches."""
