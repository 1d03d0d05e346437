"""Zones from Python, through ctypes: counts the words of the files that it is given.

Outside the system's library folders, name libstint's in LD_LIBRARY_PATH.
"""

import ctypes
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

stint = ctypes.CDLL("libstint.so.0")
stint.stint_count.argtypes = [ctypes.c_char_p, ctypes.c_int64]
stint.stint_items.argtypes = [ctypes.c_uint64]


@contextmanager
def zone(name: str) -> Iterator[None]:
    """For a `with` block, or as a decorator."""
    stint.stint_begin(name.encode())
    try:
        yield
    finally:
        stint.stint_end()


@zone("file")
def count_words(path: Path) -> Counter[bytes]:
    stint.stint_tag(path.name.encode())
    with zone("read"):
        content = path.read_bytes()
        stint.stint_count(b"bytes", len(content))
    with zone("count"):
        words = content.split()
        stint.stint_items(len(words))
        return Counter(words)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(argument, len(count_words(Path(argument))), "different words")
