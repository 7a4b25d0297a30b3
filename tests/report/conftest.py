from html.parser import HTMLParser

import pytest


class Page(HTMLParser):
    """A page as a browser would read it."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts, self.article = set(), [], {}, None
        self.feed(path.read_text("utf-8"))
        for name, text in self.texts.items():
            self.texts[name] = " ".join(text.replace("−", "-").split())
        self.text = " ".join(self.texts.values())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "article":
            self.article = dict(attributes)["id"]

    def handle_data(self, data):
        self.texts[self.article] = f"{self.texts.get(self.article, '')} {data}"


@pytest.fixture(scope="session")
def read_page():
    return Page
