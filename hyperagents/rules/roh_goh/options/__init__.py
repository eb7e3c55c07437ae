"""What goes beyond Roh and Goh's paper."""
