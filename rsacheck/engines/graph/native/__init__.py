"""A graph as machine code, for the sampler, which asks for many thousand gradients. No proof."""
