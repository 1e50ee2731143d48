"""The site of an invented company, to serve on loopback. It links to no other host."""

from collections import Counter
from contextlib import contextmanager

from tests.servers import serving

QUOTE = "We trace every lost booking in Rewind before we touch the code"
CASE = "cut its empty seats by a third in one season"
STYLE = b"""body{margin:0;font:18px/1.5 sans-serif;color:#16324f}nav{padding:20px 40px;background:#16324f}
nav a{margin-right:24px;color:#fff}main{max-width:760px;padding:40px}h1{font-size:44px;line-height:1.1}"""
SECTIONS = ("docs", "blog", "changelog", "pricing", "careers", "customers", "about")
TOPICS = [
    "bookings",
    "classes",
    "waitlists",
    "members",
    "payments",
    "webhooks",
    "errors",
    "paging",
    "limits",
    "sandbox",
    "exports",
    "rooms",
]


def page(title, *paragraphs, links=(), head=""):
    menu = "".join(f'<a href="/{name}">{name.title()}</a>' for name in SECTIONS)
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    more = "".join(f'<li><a href="{link}">{link}</a></li>' for link in links)
    return (
        f'<!doctype html><html><head><title>{title}</title><link rel="stylesheet" href="/site.css">{head}'
        f'</head><body><nav class="top-menu">{menu}</nav><main><h1>{title}</h1>{body}</main>'
        f"<footer><ul>{more}</ul></footer><script>var tracker = 1</script></body></html>"
    )


def slotwise():
    """More than 30 pages. Some are only linked, and some are only in the sitemap."""
    docs = {
        f"/docs/{topic}": page(
            f"Docs: {topic}", f"The Booking API lists and changes {topic}. It takes an API key."
        )
        for topic in TOPICS
    }
    posts = {
        f"/blog/{topic}": page(
            f"What we learned about {topic}", f"Studios told us that {topic} cost them an hour a day."
        )
        for topic in TOPICS
    }
    listed = "".join(f"<url><loc>{path}</loc></url>" for path in [*posts, "/blog/rewind"])
    return {
        "/": page(
            "Slotwise: full classes, every day",
            "Booking software for independent gyms.",
            links=["/private/plans", "/login"],
        ),
        "/site.css": (200, {"Content-Type": "text/css"}, STYLE),
        "/robots.txt": (200, {}, b"User-agent: *\nDisallow: /private/\n"),
        "/sitemap.xml": (200, {"Content-Type": "application/xml"}, f"<urlset>{listed}</urlset>".encode()),
        "/llms.txt": (200, {"Content-Type": "text/plain"}, b"# Slotwise\n\n- [The API](/openapi.json)\n"),
        "/openapi.json": (200, {"Content-Type": "application/json"}, b'{"openapi": "3.1.0", "paths": {}}'),
        "/docs": page("Documentation", "Start with the Booking API and its Python SDK.", links=docs),
        "/blog": page("Blog", "Notes from the people who build Slotwise."),
        "/blog/rewind": page("How we do support", f"“{QUOTE},” says Imke Varga, our head of engineering."),
        "/changelog": page(
            "Changelog", '<time datetime="2020-03-02">2 March</time>: the MCP server is in beta.'
        ),
        "/pricing": page("Pricing", "Studio costs 49 euros a month. The API takes the Chain plan."),
        "/careers": page("Careers", "We are hiring two account executives."),
        "/customers": page("Customers", f"Kettle and Oak {CASE}."),
        "/about": page("About", "Slotwise is an invented company with 31 people."),
        "/private/plans": page("Plans", "Not for crawlers."),
        **docs,
        **posts,
    }


@contextmanager
def hosted(pages):
    """A page is HTML, a status with headers and a body, or a function of the request that gives those."""

    def answer(request):
        found = pages.get(request.path, (404, {}, b"Not found"))
        found = found(request) if callable(found) else found
        return (
            (200, {"Content-Type": "text/html; charset=utf-8"}, found.encode())
            if isinstance(found, str)
            else found
        )

    with serving(answer) as server:
        server.pages, server.asked = pages, lambda: Counter(request.path for request in server.seen)
        yield server
