from celery import shared_task

from backends.process.task_base import TrustedTask
from dashboard.people import invitations
from dashboard.workspace import imports


@shared_task(name="run_import", base=TrustedTask)
def run_import(job_id: int) -> None:
    imports.run(job_id)


@shared_task(name="sweep_workspace", base=TrustedTask)
def sweep_workspace() -> None:
    imports.heal()
    invitations.sweep()
