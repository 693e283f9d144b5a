"""The data behind the site's pages."""
