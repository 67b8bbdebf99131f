"""Know a database's URL from a path, and show it without its secrets.

A URL that does not parse may hold a password too, so these go by position and parse nothing.
"""

import re
from collections.abc import Iterable
from urllib.parse import unquote

HIDDEN = "***"

_SCHEME = re.compile(r"[A-Za-z][\w+]+://")
# From the colon after the user's name to the last @, since a password may hold either.
_PASSWORD = re.compile(r"(?s)(?P<before>:)(?P<secret>.+)(?P<after>@)")
# Where the host was forgotten, a password stands in the place of the port.
_NO_PORT = re.compile(r"^[\w.-]*(?P<before>:)(?!\d*(?:[/?]|$))(?P<secret>[^@]+)(?P<after>)$")
# Drivers take secrets under many names, so no option's value is shown.
_OPTION = re.compile(r"(?P<before>[?&]\w+=|(?i:password|pwd)\s*=\s*)(?P<secret>[^&]+)(?P<after>)")
_BEFORE_USER = re.compile(r"(?:jdbc:)?(?:[\w+]+://|[\w+]+:/(?=[^@]*:))?")


def is_url(text: str) -> bool:
    return _SCHEME.match(text) is not None


def shown(url: str) -> str:
    """The URL with its password and its options' values masked.

    >>> shown("postgresql://ann:p@ss@host:5432/loans?token=abc")
    'postgresql://ann:***@host:5432/loans?token=***'
    """
    return without_secrets(url, [url])


def without_secrets(text: str, urls: Iterable[str]) -> str:
    """Wherever the text quotes one of the URLs, even as a path."""
    for url in urls:
        for match in _secrets_in(url):
            masked = match["before"] + HIDDEN + match["after"]
            for spelling in (match[0], re.sub("/+", "/", match[0]), repr(match[0])[1:-1]):
                text = text.replace(spelling, masked)
    return text


def without_any_trace(text: str, url: str) -> str:
    """For a driver's message, which may quote a secret by itself."""
    for match in _secrets_in(url):
        for spelling in (match["secret"], unquote(match["secret"])):
            text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", HIDDEN, text)
    return text


def has_bare_at_sign(url: str) -> bool:
    """Then a part of the password would be taken for the host's name, and be sent there."""
    return any(match.re is _PASSWORD and "@" in match["secret"] for match in _secrets_in(url))


def database_name(url: str) -> str:
    """The last part of its path, if it has one."""
    address = shown(url).partition("://")[2].partition("?")[0]
    return address.rpartition("/")[2] if "/" in address else "database"


def _secrets_in(url: str) -> list[re.Match[str]]:
    rest = _BEFORE_USER.sub("", url, count=1)
    # A URL without a host names a file, whose path may have a colon and an @ of its own.
    passwords = [] if rest.startswith("/") else list(_PASSWORD.finditer(rest))
    if is_url(url):
        passwords += _NO_PORT.finditer(rest)
    return [*passwords, *_OPTION.finditer(rest)]
