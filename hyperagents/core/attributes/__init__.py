"""Values that nodes and hyperedges carry: declared, kept while a model runs, and recorded."""
