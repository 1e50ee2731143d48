"""What helps a person to write a spec: starting it, and filling in what follows from the rest."""
