"""Reads what an HTML report holds for its script."""

import base64
import gzip
import json
import re


class Page:
    def __init__(self, path):
        self.text = path.read_text()
        self.contents = json.loads(re.search(r'id="contents">(.*)</script>', self.text)[1])
        self.names = [entry[0] for entry in self.block(self.contents["names"])]

    def block(self, number):
        return json.loads(gzip.decompress(base64.b64decode(re.search(rf'id="block{number}">([^<]*)', self.text)[1] + "==")))
