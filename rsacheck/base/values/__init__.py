"""What expressions compute with: values, their spelling and identity, and sets of them."""
