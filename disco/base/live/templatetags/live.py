from typing import Any

from django import template

from disco.base.live.drafts import draft_owner
from disco.base.live.news import news_for
from disco.base.live.visits import changed_unseen, look_at
from disco.base.records.display.reader import Reader
from disco.base.signoff.ledger import Ledger

register = template.Library()
register.filter(draft_owner)
register.simple_tag(changed_unseen)


@register.inclusion_tag("live/news.html")
def since_last_look(reader: Reader, ledger: Ledger) -> dict[str, Any]:
    """Showing the news is what counts as looking."""
    assert reader.actor.user is not None
    visit = look_at(reader.space, reader.actor.user, entries=len(ledger.entries))
    return {"space": reader.space, "news": news_for(reader, ledger, visit)}
