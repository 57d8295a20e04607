"""Classes and properties, and the constraints between them."""
