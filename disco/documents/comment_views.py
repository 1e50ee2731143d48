"""Commenting on selected words, and a comment's lasting address."""

from typing import Annotated

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST
from pydantic import BaseModel, Field, ValidationError

from disco.accounts.http import Request
from disco.common.errors import OutdatedPage
from disco.common.idempotency import once
from disco.documents.addresses import page_of_comment
from disco.documents.edits import BlockId
from disco.documents.services.comments import comment_on_block
from disco.documents.views import get_document
from disco.items.models import Comment, Item
from disco.items.services.comments import Anchor
from disco.items.views.actions import comment_saved


class Selected(BaseModel):
    block: BlockId
    quote: str = ""
    start: Annotated[int, Field(ge=0, lt=10**9)] = 0


@require_POST
def comment(request: Request, item_id: int) -> HttpResponse:
    document, _ = get_document(request, item_id)
    try:
        anchor = Anchor(**Selected.model_validate_json(request.POST.get("base", "")).model_dump())
    except ValidationError as error:
        raise OutdatedPage from error
    text = request.POST.get("text", "")
    added = once(request, lambda: comment_on_block(request.actor, document, anchor, text).pk)
    return comment_saved(Comment.objects.get(pk=added), "Comment added.")


@require_GET
def in_margin(request: Request, comment_id: int) -> HttpResponse:
    comments = Comment.objects.filter(item__in=Item.objects.visible_to(request.actor))
    found = get_object_or_404(comments.select_related("item__space__workspace"), pk=comment_id)
    if not found.block:
        return redirect(found)
    return redirect(
        f"{found.item.space.page_url(page_of_comment(found))}#thread-{found.thread_id or found.pk}"
    )
