"""`decklore report`."""

from decklore.cli.console import err
from decklore.cli.options import DEFAULT_DATA, Data
from decklore.site.report.site import write_report
from decklore.store.folder import DataFolder


def report(*, data: Data = DEFAULT_DATA) -> None:
    """Write the report, a static site that opens from disk, and print the path of its first page.

    Example: `decklore report`, then open data/report/index.html in a browser.
    """
    index = write_report(DataFolder(data))
    err.print("The report is ready. Open this file in a browser:")
    print(index)
