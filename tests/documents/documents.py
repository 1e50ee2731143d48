"""Short ways to write, read and edit a document in a test."""

import uuid

from disco.documents.blocks import write_markdown
from disco.documents.edits import Batch, Edit
from disco.documents.outline import outline_of
from disco.documents.services import tracking
from disco.documents.services.editing import save_batch
from disco.documents.services.writing import append_markdown


def page_of(client, actor, document, page, **query):
    client.force_login(actor.user)
    response = client.get(document.space.page_url(page), query)
    assert response.status_code == 200
    return response.text


class Document:
    """The feature's document, or with `spec` that spec's. A block is named by some of its words."""

    def __init__(self, feature, markdown="", *, spec=None):
        self.feature, self.space, self.by = feature, feature.space, feature.team.product
        self.spec = spec and spec.id
        if markdown:
            append_markdown(self.by, self.space, self.spec, markdown)

    @property
    def outline(self):
        return outline_of(self.feature.graph, self.spec)

    @property
    def item(self):
        """The item that stands for the document."""
        return self.feature.graph[self.spec] if self.spec else self.feature.graph.first("feature")

    @property
    def markdown(self):
        return write_markdown(self.outline.blocks)

    def __getitem__(self, words):
        return next(entry for entry in self.outline if words in entry.block.text)

    def save(self, *edits, by=None, batch=None):
        sent = Batch(id=batch or uuid.uuid4().hex, edits=[Edit(**edit) for edit in edits])
        return save_batch(by or self.by, self.space, self.spec, sent)

    def replace(self, old, new, *, by=None):
        entry = self[old]
        return self.save(
            {"id": entry.id, "base": entry.block.text, "text": entry.block.text.replace(old, new)}, by=by
        )

    def remove(self, words):
        return self.save({"id": self[words].id, "base": self[words].block.text, "removed": True})

    def track(self, section, *words, by=None):
        tracking.track(by or self.by, self.space, self.spec, [self[each].id for each in words], section)
        return self[words[0]].item

    def untrack(self, *words):
        tracking.untrack(self.by, self.space, self.spec, [self[each].id for each in words])

    def classify(self, level, *words):
        tracking.classify(self.by, self.space, self.spec, [self[each].id for each in words], level)
