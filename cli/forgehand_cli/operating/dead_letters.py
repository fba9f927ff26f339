"""Events that could not be delivered or handled. Handling one twice does no harm."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from botocore.config import Config

from forgehand.receiving.hints import HINT, Hint
from forgehand_cli.account import Account, explained

_HIDDEN_SECONDS = 900
_MOST_AT_ONCE = 2000


@dataclass(frozen=True)
class Letter:
    receipt: str
    at: datetime
    event: dict[str, Any]
    cause: str

    @classmethod
    def of(cls, message: dict[str, Any]) -> Self:
        """Lambda wraps the event that failed, the scheduler wraps its request, and a rule sends the event bare."""
        body = json.loads(message["Body"])
        cause = message.get("MessageAttributes", {}).get("ERROR_MESSAGE", {}).get("StringValue", "")
        if "requestPayload" in body:
            cause = (body.get("responsePayload") or {}).get("errorMessage") or body["requestContext"]["condition"]
            body = body["requestPayload"]
        elif "Payload" in body:
            body = json.loads(body["Payload"])
        sent = datetime.fromtimestamp(int(message["Attributes"]["SentTimestamp"]) / 1000, UTC)
        return cls(message["ReceiptHandle"], sent, body, cause)

    @property
    def function(self) -> str:
        return "Router" if "project" in self.event or self.event.get("detail-type") == HINT else "Sweeper"

    @property
    def about(self) -> str:
        if "project" in self.event:
            return f"the schedule of {self.event['project']} for {self.event['scheduled']}"
        if self.function == "Router":
            hint = Hint.from_detail(self.event["detail"])
            return f"{hint.kind} on {hint.subject.key}, delivery {hint.delivery}"
        return f"a sweep of {self.event['detail'].get('run', 'everything')}"


class DeadLetters:
    def __init__(self, account: Account) -> None:
        self._outputs = account.outputs
        self._sqs, self._queue = account.client("sqs"), {"QueueUrl": account.outputs["DeadLetters"]}
        self._functions = account.client("lambda", config=Config(read_timeout=300))
        self._held: dict[str, Letter] = {}
        self._replayed: dict[str, str | None] = {}

    def count(self) -> int:
        with explained("read the dead letters"):
            found = self._sqs.get_queue_attributes(**self._queue, AttributeNames=["ApproximateNumberOfMessages"])
        return int(found["Attributes"]["ApproximateNumberOfMessages"])

    @contextmanager
    def opened(self) -> Iterator[list[Letter]]:
        """Newest first. Those that are not replayed go back into the queue."""
        with explained("work on the dead letters"):
            try:
                while len(self._held) < _MOST_AT_ONCE and (messages := self._receive()):
                    self._held |= {message["MessageId"]: Letter.of(message) for message in messages}
                yield sorted(self._held.values(), key=lambda letter: letter.at, reverse=True)
            finally:
                for letter in self._held.values():
                    self._sqs.change_message_visibility(
                        **self._queue, ReceiptHandle=letter.receipt, VisibilityTimeout=0
                    )

    def replay(self, letter: Letter) -> str | None:
        """The error, if it fails again. An outage leaves a sweep for every minute, and one stands for them all."""
        if letter.about not in self._replayed:
            name = self._outputs[f"{letter.function}Function"]
            answer = self._functions.invoke(FunctionName=name, Payload=json.dumps(letter.event))
            failure = json.load(answer["Payload"]) if "FunctionError" in answer else None
            self._replayed[letter.about] = failure and (failure.get("errorMessage") or answer["FunctionError"])
        if not (error := self._replayed[letter.about]):
            self.discard(letter)
        return error

    def discard(self, letter: Letter) -> None:
        self._sqs.delete_message(**self._queue, ReceiptHandle=letter.receipt)
        self._held = {key: held for key, held in self._held.items() if held is not letter}

    def _receive(self) -> list[dict[str, Any]]:
        # Only a long poll asks all of the queue's servers.
        answer = self._sqs.receive_message(
            **self._queue,
            MaxNumberOfMessages=10,
            WaitTimeSeconds=1,
            VisibilityTimeout=_HIDDEN_SECONDS,
            MessageAttributeNames=["All"],
            MessageSystemAttributeNames=["SentTimestamp"],
        )
        return list(answer.get("Messages", []))
