"""Defines the flow that runs a build with its heavy stages on a Dask cluster."""

from pathlib import Path

from prefect import flow

from decklore.flows.cluster import connected
from decklore.flows.progress import listener, say
from decklore.flows.runs import as_task, dated
from decklore.flows.server import prefect_server
from decklore.flows.server_process import ServerProcess
from decklore.pipeline import run as pipeline
from decklore.pipeline.jobs import Progress
from decklore.store.folder import DataFolder
from decklore.store.published.database import BuildSummary


@flow(name="decklore-build", flow_run_name=dated("build"), persist_result=False)
def build(data: Path, address: str, force: bool = False) -> BuildSummary:
    """Build with the counting spread over a Dask cluster, and publish on this machine."""
    with connected(address) as cluster:
        return pipeline.build(DataFolder(data), cluster.mapper(), say, force=force, track=as_task)


def build_on_cluster(
    folder: DataFolder, address: str, progress: Progress, *, force: bool = False
) -> BuildSummary:
    """Run the flow, but check the folder and the cluster before waiting for a Prefect server."""
    token = listener.set(progress)
    try:
        with folder.writing(), connected(address), prefect_server(ServerProcess(folder)):
            return build(folder.root.resolve(), address, force)
    finally:
        listener.reset(token)
