"""DynamoDB reads a page, where the emulator sorts and tests a whole partition. This shows it only the page's items."""

from bisect import bisect_left, bisect_right, insort
from functools import partial
from types import FunctionType
from typing import Any

from ministack.services import dynamodb

from forgehand.storage.table import INDEX_ORDER, INDEXES


def apply() -> None:
    dynamodb._query = partial(_query, dynamodb._query)
    dynamodb._index_item = partial(_keep_order, dynamodb._index_item)


def _query(inner: Any, request: dict[str, Any]) -> Any:
    name = request.get("TableName")
    table = dynamodb._tables.get(name)
    if not table or (keys := _keys_of_page(table, request)) is None:
        return inner(request)
    items: dict[str, dict[str, Any]] = {}
    for partition, key in keys:
        items.setdefault(partition, {})[key] = table["items"][partition][key]
    narrowed = table | {"items": items, dynamodb._INDEX_MEMBERS: None}
    # The emulator's own function still checks and answers the request, and no other thread sees the narrowed table.
    return FunctionType(inner.__code__, vars(dynamodb) | {"_tables": {name: narrowed}})(request)


def _keys_of_page(table: Any, request: dict[str, Any]) -> list[tuple[str, str]] | None:
    """None unless this is the first page of one of the two queries that `Table` makes."""
    values = {name: value.get("S") for name, value in request.get("ExpressionAttributeValues", {}).items()}
    index, condition = request.get("IndexName"), request.get("KeyConditionExpression")
    if "ExclusiveStartKey" in request:
        return None
    if not index and condition == "pk = :partition AND sk BETWEEN :first AND :last":
        names = sorted(table["items"].get(values[":partition"], ()))
        within = names[bisect_left(names, values[":first"]) : bisect_right(names, values[":last"])]
        return [(values[":partition"], name) for name in _page(within, request)]
    if index in INDEXES and condition == f"{index} = :partition AND {INDEX_ORDER} < :before":
        rows = _in_order(table, index, values[":partition"])
        return [row[1:] for row in _page(rows[: bisect_left(rows, (values[":before"],))], request)]
    return None


def _page(ascending: list[Any], request: dict[str, Any]) -> list[Any]:
    return (ascending if request.get("ScanIndexForward", True) else ascending[::-1])[: request.get("Limit")]


def _in_order(table: Any, index: str, partition: str) -> Any:
    """Kept among the emulator's index members, which it drops whenever they are no longer true."""
    members = dynamodb._index_members(table)
    if (index, partition) not in members:
        keys = members.get(index, {}).get(partition, ())
        members[index, partition] = sorted((table["items"][pk][sk][INDEX_ORDER]["S"], pk, sk) for pk, sk in keys)
    return members[index, partition]


def _keep_order(inner: Any, table: Any, pk: str, sk: str, item: Any, add: bool) -> None:
    inner(table, pk, sk, item, add)
    members = table.get(dynamodb._INDEX_MEMBERS) or {}
    for index in INDEXES:
        if index in item and (rows := members.get((index, item[index]["S"]))) is not None:
            row = item[INDEX_ORDER]["S"], pk, sk
            insort(rows, row) if add else rows.pop(bisect_left(rows, row))
