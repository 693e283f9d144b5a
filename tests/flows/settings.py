from decklore.demo.site import PATHS
from decklore.sources import SOURCES


def settings_of(url, *sources):
    """Settings that point these sources at a demo site, and switch all the others off."""
    return "".join(
        f'[sources.{name}]\nbase_url = "{url}{PATHS[name]}"\npace = 0.001\n'
        if name in sources
        else f"[sources.{name}]\nenabled = false\n"
        for name in SOURCES
    )
