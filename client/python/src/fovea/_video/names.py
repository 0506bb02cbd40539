"""What an input is called in messages."""

import re


def display_name(name: str) -> str:
    """A URL keeps its scheme and host alone, since a password or a key can stand in any other part."""
    scheme, separator, rest = name.partition("://")
    if not separator:
        return name
    authority, *after = re.split(r"[/?#]", rest, maxsplit=1)
    host = authority.rpartition("@")[2]
    # People write passwords with a bare "/", "?" or "@", before the host or in the path. Then no part is safe.
    if "@" in "".join(after) or not re.fullmatch(r"(\[[\da-fA-F:.]+\]|[\w.-]*)(:\d{1,5})?", host):
        return f"{scheme}://..."
    return f"{scheme}://{host}/..." if any(after) else f"{scheme}://{host}"
