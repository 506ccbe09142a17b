"""Any array to checked NumPy, and labels to codes. Input is checked here and nowhere later."""
