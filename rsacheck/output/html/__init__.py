"""Results as HTML: a page that stands alone, and the outputs of a notebook."""
