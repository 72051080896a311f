"""The Python interface. Its names are those of the package `rsacheck`."""
