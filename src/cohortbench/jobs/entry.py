"""Starting and ending the process of a job."""

import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from cohortbench.cores import collect_seldom, use_one_thread
from cohortbench.errors import UserError
from cohortbench.progress import DONE, FAILED, say
from cohortbench.store.records import DamagedError
from cohortbench.workflow.run import Run, thaw


def start(job: Callable[[Run, str], None]) -> NoReturn:
    """Run a job from its script, whose arguments are the receipt to write and the threads to use."""
    use_one_thread()
    collect_seldom()
    receipt = Path(sys.argv[1]).absolute()
    try:
        job(thaw(receipt.parents[2]), receipt.stem)
    except DamagedError as error:
        error.path.unlink(missing_ok=True)  # which makes the job that wrote it due
        _end(1, f"{FAILED}\n{error}")
    except UserError as error:
        _end(1, f"{FAILED}\n{error}")
    except OSError as error:
        advice = "Finished cells are kept: put this right, then run the same command again."
        _end(1, f"{FAILED}\n{error}. {advice}")
    except Exception:
        _end(1, f"{FAILED}\n{traceback.format_exc()}")
    except KeyboardInterrupt:
        _end(130, f"{FAILED}\nThe job was interrupted.")
    _end(0, DONE)


def _end(status: int, last_words: str) -> NoReturn:
    try:
        sys.stdout.flush()
        say(last_words)
    finally:  # a full disk has no room for them
        os._exit(status)  # unloading the numerical libraries takes longer than many jobs
