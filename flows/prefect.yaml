# Deploys the nightly refresh to a Prefect work pool. docs/scheduling.md has the commands.
name: decklore

# The worker runs the decklore that is installed beside it, so there is no code to fetch.
pull: []

deployments:
  - name: nightly
    description: Fetches from every source that is on, then builds, reports and checks the folder.
    entrypoint: decklore.flows.schedule:scheduled_refresh
    parameters:
      # The data folder's absolute path on the worker's machine.
      data: "{{ $DECKLORE_DATA }}"
    schedules:
      - cron: "17 3 * * *"
        timezone: UTC
    work_pool:
      name: decklore
      job_variables:
        # A run's process imports Prefect before decklore can switch its telemetry off.
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
          # The flow prints its own progress, which Prefect would repeat.
          PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL: CRITICAL
