"""The building blocks from which `disco.folder.layouts` describes each file of the Markdown folder.

One description serves both directions, so every block has a `write` and a `read`. They work on *texts*: an
item's fields, links and marks as strings, by name (`disco.folder.attributes`).

    # SPEC-001: Join the waitlist          FileLayout, about one item (an ItemSection)
    ## Functional Requirements             Section
    1. **FR-1** Offer the seat. (WF-01)    Bullets; FirstLine, with an Affix for the key and the citation
       **Priority:** Must                  LabelledLines, one line for each Field

To write a file, a block asks the `WriteState` for the items that are not written yet. It gets a
`PendingItem` for each, and takes out the texts that it has a place for. Whatever is left becomes labelled
lines or further columns, so nothing is lost. `Escaping` puts a backslash before any line of a person's text
that would be read as structure.

To read a file, `FileLayout.read` splits its lines at the headings and offers each part to the blocks of its
`Section`. A block adds an `Entry` to the `ReadState` for each item that it finds, and hands the other lines
on. Lines that no block takes become a note. `disco.folder.reader` then turns the entries into a graph.

The modules, from the whole file down: `sections`, `blocks` and `tables`, `fields`, `state`, `text`. A
document's file is prose and not a list of items, so `document` stands apart from them.
"""
