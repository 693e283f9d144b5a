"""Giving memory that has been freed back to the operating system."""

import ctypes
import platform

import pyarrow as pa


def release_memory() -> None:
    """Return freed memory to the system. Arrow and glibc keep it, even after a thread has ended."""
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
