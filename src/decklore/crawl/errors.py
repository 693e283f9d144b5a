"""Defines the errors that end a request or a crawl. Their messages are shown to the user."""


class CrawlError(Exception):
    """A failure that ends the source's crawl, unless it concerns only a single deck."""


class OfflineError(CrawlError):
    """No connection could be made in this run."""


class RefusedError(CrawlError):
    """The site refused the crawler. Nothing is sent to it for the next `seconds` seconds."""

    USUAL_SECONDS = 86_400.0

    def __init__(self, message: str, seconds: float = USUAL_SECONDS) -> None:
        super().__init__(message)
        self.seconds = seconds


class PageError(CrawlError):
    """One page could not be fetched or read, but other pages may still work."""


class GoneError(PageError):
    """The page does not exist, or holds no Commander deck."""


class BarredError(GoneError):
    """robots.txt disallows the page."""


class TransientError(PageError):
    """The request failed in a way that a retry may fix."""


class TooFastError(TransientError):
    """The site answered with status 429, too many requests."""


class UnparsableError(PageError):
    """The page arrived whole but cannot be parsed.

    The message must not quote the page, which may contain people's names.
    """


class OutOfBudgetError(Exception):
    """The run has reached its limit of decks or of minutes."""


class StoppedError(Exception):
    """The caller asked the run to stop."""
