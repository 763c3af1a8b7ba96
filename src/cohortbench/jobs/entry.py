"""Starting and ending the process of a job."""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from cohortbench.cores import use_one_thread
from cohortbench.errors import UserError
from cohortbench.progress import say
from cohortbench.store.records import DamagedError
from cohortbench.workflow.run import Run, thaw


def start(job: Callable[[Run, str], None]) -> NoReturn:
    """Run a job from its script, whose arguments are the receipt to write and the threads to use."""
    use_one_thread()
    gc.set_threshold(100_000)  # collecting during imports finds nothing and costs a fifth of their time
    receipt, status = Path(sys.argv[1]).absolute(), 0
    try:
        job(thaw(receipt.parents[2]), receipt.stem)
    except DamagedError as error:
        error.path.unlink(missing_ok=True)  # which makes the job that wrote it due
        say(f"\n{error}\n")
        status = 1
    except UserError as error:
        say(f"\n{error}\n")
        status = 1
    except OSError as error:
        say(f"\n{error}. Finished cells are kept: put this right, then run the same command again.\n")
        status = 1
    except KeyboardInterrupt:
        status = 130
    sys.stdout.flush()
    os._exit(status)  # unloading the numerical libraries takes longer than many jobs
