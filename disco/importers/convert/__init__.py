"""Turns a document of any format into Markdown and its pictures. What the words mean is not decided here."""
