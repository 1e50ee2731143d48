"""From a tree of files to the rows of a snapshot."""
