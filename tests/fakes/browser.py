"""A person's browser, for signing in with Google or Microsoft."""

import html
import re
from dataclasses import dataclass

import aiohttp
from yarl import URL


@dataclass
class Page:
    url: URL
    status: int
    text: str

    @property
    def asks(self):
        return "<form" in self.text

    async def fill_in(self, typed):
        """By the inputs' labels."""
        inputs = re.findall(r'<label>(.*?)<br><input name="(\w+)".*? value="([^"]*)"', self.text)
        fields = {name: typed.get(label, value) for label, name, value in inputs}
        return await browse(str(self.url), "POST", data=fields)

    async def confirm(self):
        fields = dict(re.findall(r'name="(\w+)" value="([^"]*)"', self.text))
        return await browse(str(self.url), "POST", data=fields)


def link_in(text):
    return re.search(r"http://\S+", text)[0]


async def browse(url, method="GET", **options):
    async with aiohttp.request(method, URL(url, encoded=True), **options) as answer:
        return Page(answer.url, answer.status, html.unescape(await answer.text()))
