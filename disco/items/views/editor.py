"""Edits and adds items in place. Each view answers with one row, or with its editor."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_http_methods

from disco.accounts.http import Request
from disco.common.errors import OutdatedPage, Refused
from disco.common.forms import posted, show_refusal
from disco.common.htmx import changed
from disco.common.idempotency import once
from disco.hooks import item_kinds
from disco.items import permissions
from disco.items.changes import Create, Update, Written
from disco.items.conflicts import Conflict
from disco.items.display.drawer import value_differences, withheld_revisions
from disco.items.display.rows import Listing, Reader
from disco.items.files import attach_images
from disco.items.forms import ItemForm
from disco.items.graph import Node
from disco.items.kinds import called
from disco.items.loading import state_at
from disco.items.models import Item, Revision
from disco.items.services import apply_changes
from disco.items.services.comments import suggest
from disco.items.state import Classification
from disco.items.views.shortcuts import edited, get_item, get_kind, get_space, number_in, presets_in


class Editing:
    """One person's editor on one item, based on one revision."""

    def __init__(self, request: Request, item: Item) -> None:
        self.request, self.item, self.kind = request, item, item_kinds[item.kind]
        self.reader = Reader(request.actor, item.space)
        permissions.refuse_record(self.kind)
        self.suggesting = not self.reader.may_edit(self.kind)
        self.base = number_in(request.POST, "base") or item.revision
        if self.base <= withheld_revisions(self.reader, [item.pk]).get(item.pk, 0):
            raise OutdatedPage
        self.seen_mark = number_in(request.POST, "seen_mark")
        if self.seen_mark is None and item.pk in self.reader.graph:
            self.seen_mark = self.reader.graph[item.pk].newest_mark
        self.presets = presets_in(request.GET, self.kind)
        self.written: list[Written] = []

    def form(self, data: Any) -> ItemForm:
        state = state_at(self.item, self.base)
        only = self.request.GET.getlist("only") or (list(state.values) if self.suggesting else [])
        return ItemForm(
            self.reader,
            self.kind,
            data,
            values=state.values,
            links=state.links,
            classification=state.classification,
            only=only,
            is_fixed=self.kind.tree.is_fixed(state.parent),
            auto_id=f"item-{self.item.pk}-%s",
        )

    @transaction.atomic
    def save(self, form: ItemForm) -> str:
        values = {**form.values, **self.presets}
        if self.suggesting:
            suggest(self.request.actor, self.item, base=self.base, values=values)
            return "Your suggestion is waiting for someone who can accept it."
        update = Update(
            self.item.pk,
            self.base,
            values,
            link=form.links_added,
            unlink=form.links_removed,
            classification=form.new_classification,
            wording_only="wording_only" in self.request.POST,
            seen_mark=self.seen_mark,
            over=(over := number_in(self.request.POST, "over")),
            note="Replaced an edit that was made meanwhile" if over else "",
        )
        self.written = apply_changes(self.request.actor, [update]).written
        attach_images(self.item.space, self.item.pk, values)
        was_corrected = sum(each.id == self.item.pk for each in self.written) > 1
        return (
            f"Saved {called(self.item)}.{_last_note(self.item.pk) if was_corrected else ''}"
            if self.written
            else "Nothing had changed."
        )

    def show(self, form: ItemForm, conflict: Conflict | None = None) -> HttpResponse:
        form.focus(conflict.clashes[0].field if conflict else self.request.GET.get("focus", ""))
        clashes = [
            (
                clash,
                value_differences(
                    self.kind, {clash.field: clash.base}, {clash.field: clash.theirs}, self.reader.graph
                ),
            )
            for clash in (conflict.clashes if conflict else ())
        ]
        node = self.reader.graph.get(self.item.pk)
        context = {"editing": self, "form": form, "clashes": clashes, "row": node and self.reader.row(node)}
        context["over"] = conflict and conflict.revision
        return render(self.request, "items/edit.html", context)


@require_http_methods(["GET", "POST"])
def edit(request: Request, item_id: int) -> HttpResponse:
    editing = Editing(request, get_item(request, item_id))
    form = editing.form(posted(request))
    if form.is_valid():
        try:
            message = editing.save(form)
        except Conflict as conflict:
            # The form keeps its base, so the clash comes back with every save until the person settles it.
            return editing.show(form, conflict)
        except Refused as refusal:
            show_refusal(form, refusal)
        else:
            return edited(request, message, editing.written, _row(request, editing.item))
    return editing.show(form)


@require_GET
def row(request: Request, item_id: int) -> HttpResponse:
    return _row(request, get_item(request, item_id, or_placeholder=True))


def _row(request: Request, item: Item) -> HttpResponse:
    reader = Reader(request.actor, item.space)
    if item.pk not in reader.graph:
        return HttpResponse()
    return render(request, "items/row.html", {"row": reader.row(reader.graph[item.pk]), "focus": True})


@require_http_methods(["GET", "POST"])
def add(request: Request, space_id: int, kind: str) -> HttpResponse:
    listing = _listing(request, space_id, kind)
    origin = _named(listing.reader, number_in(request.GET, "from"))
    if "cancel" in request.GET:
        closed = {"listing": listing, "focus": True}
        return HttpResponse() if origin else render(request, "items/adder.html", closed)
    form = _form(listing, origin, request if request.method == "POST" else None)
    form.initial = {**form.initial, **presets_in(request.GET, listing.kind, "start")}
    if form.is_valid():
        try:
            item_id = once(request, lambda: _create(listing, form, origin))
        except Refused as refusal:
            show_refusal(form, refusal)
        else:
            return _added(request, _listing(request, space_id, kind), item_id, origin)
    form.focus()
    return render(request, "items/add.html", {"listing": listing, "form": form, "origin": origin})


def _listing(request: Request, space_id: int, kind_name: str) -> Listing:
    space = get_space(request, space_id)
    kind, reader = get_kind(kind_name, space), Reader(request.actor, space)
    parent = _named(reader, number_in(request.GET, "parent"))
    permissions.check_add(request.actor, space, kind, parent.id if parent else None)
    return Listing(reader, kind, parent, presets_in(request.GET, kind))


def _named(reader: Reader, item_id: int | None) -> Node | None:
    if item_id and item_id not in reader.graph:
        raise Refused("The item that this belongs to has been archived. Your text is still here.")
    return reader.graph.get(item_id)


def _form(listing: Listing, origin: Node | None, request: Request | None = None) -> ItemForm:
    kind, prefill = listing.kind, listing.kind.editor.prefill(listing.reader.graph, origin)
    return ItemForm(
        listing.reader,
        kind,
        request.POST if request else None,
        values={**kind.defaults, **prefill.values, **listing.preset},
        links=prefill.links,
        only=() if listing.reader.may_edit(kind) else ("title", "text", *kind.unsigned),
        # What is copied from a classified item stays classified.
        classification=origin.classification if origin else Classification.INTERNAL,
        auto_id=f"new-{listing.id}-{origin.id if origin else 0}-%s",
    )


@transaction.atomic
def _create(listing: Listing, form: ItemForm, origin: Node | None) -> int:
    reader, parent = listing.reader, listing.parent.id if listing.parent else None
    classification = form.cleaned_data.get("classification") or form.initial["classification"]
    values = {**listing.preset, **form.values}
    create = Create(
        reader.space, listing.kind.name, values, parent, form.links, classification=classification
    )
    prefill = listing.kind.editor.prefill(reader.graph, origin)
    create.copied_from = prefill.copied_from
    create.defaults_from = [pk for name, pk in prefill.defaults_from.items() if name not in form.changed_data]
    companions = listing.kind.editor.companions(reader.graph, create) if parent else ()
    item_id = apply_changes(reader.actor, [create, *companions]).ids[create]
    attach_images(reader.space, item_id, form.values)
    return item_id


def _added(request: Request, listing: Listing, item_id: int, origin: Node | None) -> HttpResponse:
    row = listing.reader.row(listing.reader.graph[item_id])
    remark = _last_note(item_id) if row.node.revision > 1 else ""
    if origin:
        # It was added from another item's row, and shows up in its own list when the page refreshes.
        message = f"Added {called(row.node)}, linked to {called(origin)}.{remark}"
        if not origin.is_classified and (now := listing.reader.graph[origin.id]).is_classified:
            message += (
                f" {called(origin, is_first=True)} has the same words, so it is now {now.classification}."
            )
        return changed(message, HttpResponse(), stays=bool(remark))
    if listing.kind.tree.one_for_each:
        return changed("Saved.", render(request, "items/row.html", {"row": row, "focus": True}))
    form = _form(listing, None)
    form.focus()
    response = render(request, "items/added.html", {"listing": listing, "row": row, "form": form})
    return changed(f"Added {called(row.node)}.{remark}", response, stays=bool(remark))


def _last_note(item_id: int) -> str:
    """Why Disco changed the item straight after the person's save, to follow the message."""
    note = Revision.objects.current().get(item=item_id).note
    return f" {note}." if note else ""
