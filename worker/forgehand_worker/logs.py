"""The supervisor's log, as JSON with the same keys as the functions' logs."""

import json
import logging


class _Json(logging.Formatter):
    def __init__(self, worker: str) -> None:
        super().__init__()
        self._about = {"run": worker.partition("-")[0], "worker": worker}

    def format(self, record: logging.LogRecord) -> str:
        line = {"level": record.levelname, "message": record.getMessage(), "timestamp": self.formatTime(record)}
        failure = {"exception": self.formatException(record.exc_info)} if record.exc_info else {}
        return json.dumps(line | self._about | failure)


def log_as(worker: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json(worker))
    logging.basicConfig(handlers=[handler], force=True)
