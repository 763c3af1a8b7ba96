"""Asking Slurm about jobs often enough."""

import sys


def poll_steadily() -> None:
    """Keep to `seconds-between-status-checks`.

    The Slurm plugin waits ever longer, up to three minutes, and has no setting for that. Slurm forgets a job
    `MinJobAge` after its end, and for a job that it has forgotten the plugin waits for ever.
    """
    if plugin := sys.modules.get("snakemake_executor_plugin_slurm"):
        plugin.Executor.next_seconds_between_status_checks = property(
            lambda executor: executor.workflow.remote_execution_settings.seconds_between_status_checks,
            lambda executor, seconds: None,
        )
