"""Tables about samples, probes and genes, and signatures made elsewhere."""
