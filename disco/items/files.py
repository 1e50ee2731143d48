"""Stores uploaded files and pasted images, and sends them to a browser."""

import hashlib
import re
from datetime import timedelta
from io import BytesIO

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header

from disco.accounts.actors import Actor
from disco.accounts.roles import BUILDERS
from disco.common.archives import MAX_FILE_BYTES
from disco.common.errors import Invalid
from disco.common.markdown import STORED_IMAGE
from disco.items.models import Item, Space, StoredFile
from disco.items.past import classified_words, was_ever_classified
from disco.items.state import Values

ABANDONED_AFTER = timedelta(days=1)
IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Invalid(f"{safe_name(name)}: is over the limit of 25 MB a file.")


def safe_name(name: str) -> str:
    last_part = re.split(r"[/\\]", name)[-1]
    return "".join(character for character in last_part if character.isprintable())[-200:] or "file"


def store_file(
    workspace_id: int,
    name: str,
    content: bytes,
    media_type: str,
    *,
    text: str = "",
    item: Item | None = None,
    pasted_into: Space | None = None,
) -> StoredFile:
    return StoredFile.objects.create(
        workspace_id=workspace_id,
        item=item,
        pasted_into=pasted_into,
        name=safe_name(name),
        media_type=media_type,
        sha256=hashlib.sha256(content).hexdigest(),
        size=len(content),
        content=content,
        text=text,
    )


def store_waiting_file(workspace_id: int, name: str, content: bytes, mark: str) -> StoredFile:
    """Stores an upload that no item refers to, and deletes old ones. `mark` stands for its media type."""
    abandoned = StoredFile.objects.filter(media_type=mark, created_at__lt=timezone.now() - ABANDONED_AFTER)
    abandoned.only("pk").delete()
    return store_file(workspace_id, name, content, mark)


def image_media_type(name: str, content: bytes) -> str:
    """Returns an image's type, judged by its content. SVG is refused because it can carry scripts."""
    # Imported late, as Pillow slows the start of every command.
    from PIL import Image

    try:
        with Image.open(BytesIO(content), formats=IMAGE_FORMATS) as image:
            image.verify()
            return Image.MIME[image.format or ""]
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Invalid(f"{safe_name(name)}: is not a PNG, JPEG, GIF or WebP image.") from error


def download(name: str, content: bytes, media_type: str, *, inline: bool = False) -> HttpResponse:
    response = HttpResponse(content, content_type=media_type)
    response["Content-Disposition"] = content_disposition_header(not inline, safe_name(name)) or ""
    response["Cache-Control"] = "private, no-store"
    return response


def store_image(actor: Actor, space: Space, name: str, content: bytes) -> StoredFile:
    actor.require(BUILDERS, space.workspace_id, to="add images")
    return store_file(space.workspace_id, name, content, image_media_type(name, content), pasted_into=space)


def attach_images(space: Space, item_id: int, values: Values) -> None:
    """Gives an item the images that were pasted into its text, so that they share its classification."""
    ids = [
        found for value in values.values() if isinstance(value, str) for found in STORED_IMAGE.findall(value)
    ]
    if ids:
        _images().filter(pk__in=ids, pasted_into=space, item=None).update(item_id=item_id)


def visible_image(actor: Actor, image_id: int) -> StoredFile | None:
    just_pasted = Q(item=None, pasted_into__in=Space.objects.visible_to(actor))
    image = _images().filter(Q(item__in=Item.objects.visible_to(actor)) | just_pasted, pk=image_id).first()
    if image is None or actor.reads_classified(image.workspace_id):
        return image
    if image.item is None:
        # Nothing says yet how it is classified.
        return None
    address = reverse("image", args=[image.pk])
    if address in image.item.search_text and not image.item.archived:
        return image
    # It may have been taken out of its item so that the item could be lowered, or have gone into another.
    words = classified_words(image.item.space_id)
    return None if words and (words.are_in(address) or was_ever_classified([image.item.pk])) else image


def _images() -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(media_type__startswith="image/")
