"""The snapshots of each download, and a module that reads each publisher's files."""
