"""The ways of computing a term: one value at a time, in arrays, or bounded over boxes."""
