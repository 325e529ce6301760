"""What the two kinds of run on the Train page have in common: training a small model, and fine-tuning."""

from typing import Annotated, Literal

from pydantic import Field

LONGEST_REASON = 500
SHARED_TIME_LIMIT = 120  # seconds; on a shared server a run then stops, so that the next visitor's can start

# "stopped" includes a run that has reached its end. An "interrupted" one was running, and could not go on by itself.
# The last three are failures: the process ended, ran out of memory, or raised an error.
RunStatus = Literal["running", "stopped", "interrupted", "out-of-time", "ended", "memory", "crashed"]

RunId = Annotated[str, Field(pattern="^[0-9a-f]{1,32}$")]
RunNumber = Annotated[int, Field(ge=0, lt=10**6)]
Reason = Annotated[str, Field(max_length=LONGEST_REASON)]  # why a run crashed
