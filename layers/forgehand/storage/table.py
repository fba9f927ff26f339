"""The one DynamoDB table. An item is a model as JSON, with its format version and a revision for safe changes."""

import random
import time
import uuid
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeVar

from botocore.exceptions import ClientError
from pydantic import BaseModel, ConfigDict

from forgehand.errors import Problem, Transient

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

FORMAT = 1
INDEXES = ("by_time", "by_repository", "by_open")
INDEX_ORDER = "listed"
EXPIRY = "expires"
_TRIES = 40

Key = tuple[str, str]


class Item(BaseModel):
    model_config = ConfigDict(defer_build=True)

    def index_keys(self) -> dict[str, str]:
        return {}

    def set(self, **fields: object) -> Self:
        for name, value in fields.items():
            setattr(self, name, value)
        return self


ItemT = TypeVar("ItemT", bound=Item)


class Table:
    def __init__(self, client: "DynamoDBClient", name: str) -> None:
        self._client = client
        self._name = name

    def get(self, key: Key, model: type[ItemT]) -> ItemT | None:
        stored = self._read(key)
        return _decode(stored, model) if stored else None

    def put(self, key: Key, item: Item, expires: float | None = None) -> None:
        """An item outlives `expires` by days: it is for tidiness, never for logic."""
        self._client.put_item(TableName=self._name, Item=_encode(key, item, expires))

    def delete(self, key: Key) -> None:
        self._client.delete_item(TableName=self._name, Key=_key(key))

    def change(
        self,
        key: Key,
        blank: Callable[[], ItemT],
        model: type[ItemT],
        edit: Callable[[ItemT], object],
        expires: float | None = None,
    ) -> ItemT:
        """Applies `edit` to the item, or to `blank()` if there is none, starting over if another writer won."""
        for _ in contended():
            stored = self._read(key)
            item = _decode(stored, model) if stored else blank()
            before = item.model_dump_json()
            edit(item)
            if item.model_dump_json() == before or self._replace(_encode(key, item, expires), stored):
                return item
        raise Transient(f"Too many writers on {key[0]}")

    def add_all(self, items: dict[Key, Item]) -> bool:
        """Writes all of the items, or none if one exists or is being written."""
        puts: Any = [
            {
                "Put": {
                    "TableName": self._name,
                    "Item": _encode(*pair),
                    "ConditionExpression": "attribute_not_exists(pk)",
                }
            }
            for pair in items.items()
        ]
        return _accepted(lambda: self._client.transact_write_items(TransactItems=puts))

    def query(
        self,
        partition: str,
        prefix: str,
        model: type[ItemT],
        start: str = "",
        backwards: bool = False,
        limit: int | None = None,
    ) -> list[ItemT]:
        """The items whose sort key has the prefix, from `prefix + start` on."""
        return [_decode(stored, model) for stored in self._range(partition, prefix, start, backwards, limit)]

    def names(self, partition: str, prefix: str) -> set[str]:
        return {stored["sk"]["S"].removeprefix(prefix) for stored in self._range(partition, prefix, "", False, None)}

    def listing(
        self, index: str, partition: str, model: type[ItemT], before: str = "~", limit: int | None = None
    ) -> list[ItemT]:
        """Newest first. An index lags a moment behind the table."""
        found = self._pages(
            limit,
            IndexName=index,
            KeyConditionExpression=f"{index} = :partition AND {INDEX_ORDER} < :before",
            ExpressionAttributeValues={":partition": {"S": partition}, ":before": {"S": before}},
            ScanIndexForward=False,
        )
        return [_decode(stored, model) for stored in found]

    def _range(self, partition: str, prefix: str, start: str, backwards: bool, limit: int | None) -> Iterator[Any]:
        bounds = {":partition": partition, ":first": prefix + start or " ", ":last": prefix + "\U0010ffff"}
        return self._pages(
            limit,
            KeyConditionExpression="pk = :partition AND sk BETWEEN :first AND :last",
            ExpressionAttributeValues={name: {"S": value} for name, value in bounds.items()},
            ScanIndexForward=not backwards,
            ConsistentRead=True,
        )

    def _pages(self, limit: int | None, **query: Any) -> Iterator[Any]:
        pages = self._client.get_paginator("query").paginate(
            TableName=self._name, PaginationConfig={"PageSize": limit} if limit else {}, **query
        )
        return islice((stored for page in pages for stored in page["Items"]), limit)

    def _read(self, key: Key) -> Any:
        return self._client.get_item(TableName=self._name, Key=_key(key), ConsistentRead=True).get("Item")

    def _replace(self, new: Any, old: Any) -> bool:
        # Our own revision passes too: boto3 repeats a request whose answer was lost.
        return _accepted(
            lambda: self._client.put_item(
                TableName=self._name,
                Item=new,
                ConditionExpression=f"{'rev = :old' if old else 'attribute_not_exists(pk)'} OR rev = :new",
                ExpressionAttributeValues={":new": new["rev"]} | ({":old": old["rev"]} if old else {}),
            )
        )


def contended() -> Iterator[None]:
    """Paces the tries of a write that races with others."""
    for attempt in range(_TRIES):
        yield
        time.sleep(random.uniform(0, min(0.01 * 2**attempt, 0.5)))


def _accepted(write: Callable[[], object]) -> bool:
    try:
        write()
    except ClientError as error:
        lost = ("ConditionalCheckFailedException", "TransactionCanceledException", "TransactionConflictException")
        if error.response["Error"]["Code"] in lost:
            return False
        raise
    return True


def _key(key: Key) -> dict[str, Any]:
    return {"pk": {"S": key[0]}, "sk": {"S": key[1]}}


def _encode(key: Key, item: Item, expires: float | None = None) -> dict[str, Any]:
    texts = item.index_keys() | {"rev": uuid.uuid4().hex, "body": item.model_dump_json()}
    numbers = {"format": FORMAT} | ({EXPIRY: int(expires)} if expires else {})
    return _key(key) | {n: {"N": str(v)} for n, v in numbers.items()} | {n: {"S": v} for n, v in texts.items()}


def _decode(stored: Any, model: type[ItemT]) -> ItemT:
    if int(stored["format"]["N"]) > FORMAT:
        raise Problem("This data was stored by a newer Forgehand. Deploy that version again.")
    return model.model_validate_json(stored["body"]["S"])
