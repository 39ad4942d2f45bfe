"""The one policy for trying a request again."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from urllib3 import Retry

_TRANSIENT_STATUSES = (408, 425, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class RetryPolicy:
    """How often to try again without getting any further, and how many seconds of silence are a stall."""

    retries: int = 7
    timeout: float = 60

    def retry(self) -> "Retry":
        """The policy for urllib3. Pauses double up to a minute, or follow Retry-After up to ten minutes."""
        from urllib3 import Retry

        return Retry(
            self.retries,
            status_forcelist=_TRANSIENT_STATUSES,
            raise_on_status=False,
            backoff_factor=0.25,
            backoff_max=60,
            retry_after_max=600,
        )
