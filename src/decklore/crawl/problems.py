"""The ways a request or a run ends other than with a page. Messages are for the user."""


class CrawlError(Exception):
    """Ends the source's run, unless it concerns a single deck."""


class OfflineError(CrawlError):
    """No connection could be made in this run."""


class RefusedError(CrawlError):
    """The site said no. Nothing is sent to it for `seconds`."""

    USUAL_SECONDS = 86_400.0

    def __init__(self, message: str, seconds: float = USUAL_SECONDS) -> None:
        super().__init__(message)
        self.seconds = seconds


class PageError(CrawlError):
    """One page could not be had; others may."""


class GoneError(PageError):
    """The page does not exist, or holds no Commander deck."""


class BarredError(GoneError):
    """robots.txt disallows the page."""


class TransientError(PageError):
    """Asking again may help."""


class TooFastError(TransientError):
    """Status 429."""


class UnparsableError(PageError):
    """The page came whole, but cannot be read. Never quote it: it may name people."""


class OutOfBudgetError(Exception):
    """The run has had its decks or its minutes."""


class StoppedError(Exception):
    """The caller asked the run to stop."""
