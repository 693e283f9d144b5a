"""Defines the Prefect flows that refresh and build a data folder."""

import os

# Prefect reads its settings when it is first imported, which is always after this.
os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
)
# The flows say what they are doing themselves. Prefect's own log still goes to its server.
os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
