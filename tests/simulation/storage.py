"""DynamoDB and S3 in memory, as far as `Table` and `Bucket` use them. The store's tests hold them to moto's answers."""

import io
import re
import time
from collections import defaultdict, deque
from types import SimpleNamespace

from botocore.exceptions import ClientError

from forgehand.storage.table import INDEX_ORDER, INDEXES
from tests.simulation.functions import current, refusal


class DynamoDb:
    def __init__(self, call, index_lag=0, on_write=lambda item: None):
        self.partitions = defaultdict(dict)
        self.items_read = 0
        self._call, self._on_write = call, on_write
        self._index_lag, self._unindexed, self._indexed = index_lag, deque(), {}

    def get_item(self, TableName, Key, ConsistentRead):
        def get():
            if (reader := current()) and Key["sk"]["S"] == "run":
                reader.read_run_at[Key["pk"]["S"].removeprefix("run#")] = time.time()
            self.items_read += bool(reader)
            return {"Item": self._stored(Key)}

        return self._call(f"get {_kind(Key)}", get)

    def put_item(self, TableName, Item, **condition):
        def put():
            if not self._holds(Item, **condition):
                raise refusal("ConditionalCheckFailedException")
            self._store(Item)

        self._call(f"put {_kind(Item)}", put)

    def delete_item(self, TableName, Key):
        self._call(f"delete {_kind(Key)}", lambda: self.partitions[Key["pk"]["S"]].pop(Key["sk"]["S"], None))

    def transact_write_items(self, TransactItems):
        puts = [action["Put"] for action in TransactItems]

        def transact():
            if not all(self._holds(put["Item"], put["ConditionExpression"]) for put in puts):
                raise refusal("TransactionCanceledException")
            for put in puts:
                self._store(put["Item"])

        self._call(f"transact {_kind(puts[0]['Item'])}", transact)

    def get_paginator(self, operation):
        return SimpleNamespace(paginate=getattr(self, f"_{operation}"))

    def _query(self, ExpressionAttributeValues, ScanIndexForward, PaginationConfig, IndexName=None, **_):
        values = {name[1:]: value["S"] for name, value in ExpressionAttributeValues.items()}

        def query():
            found = self._in_index(IndexName, **values) if IndexName else self._in_table(**values)
            found = (found if ScanIndexForward else found[::-1])[: PaginationConfig.get("PageSize")]
            self.items_read += len(found) if current() else 0
            return [{"Items": found}]

        return self._call(f"query {IndexName or _stem(values['first']) or _stem(values['partition'])}", query)

    def _in_table(self, partition, first, last):
        if (reader := current()) and first.startswith("entry#") and reader.read_mailbox_at is None:
            reader.read_mailbox_at = time.time()
        items = self.partitions[partition]
        return [items[key] for key in sorted(key for key in items if first <= key <= last)]

    def _in_index(self, index, partition, before):
        while self._unindexed and self._unindexed[0][0] <= time.time():
            item = self._unindexed.popleft()[1]
            self._indexed[item["pk"]["S"], item["sk"]["S"]] = item
        found = (i for i in self._indexed.values() if i.get(index) == {"S": partition} and i[INDEX_ORDER]["S"] < before)
        return sorted(found, key=lambda item: item[INDEX_ORDER]["S"])

    def _stored(self, key):
        return self.partitions[key["pk"]["S"]].get(key["sk"]["S"])

    def _store(self, item):
        self.partitions[item["pk"]["S"]][item["sk"]["S"]] = item
        if not item.keys().isdisjoint(INDEXES):
            self._unindexed.append((time.time() + self._index_lag, item))
        self._on_write(item)

    def _holds(self, item, ConditionExpression=None, ExpressionAttributeValues=None):
        def holds(term):
            if term == "attribute_not_exists(pk)":
                return not stored
            name, value = term.split(" = ")
            return stored and stored[name] == ExpressionAttributeValues[value]

        stored = self._stored(item)
        return not ConditionExpression or any(map(holds, ConditionExpression.split(" OR ")))


class S3:
    class exceptions:
        class NoSuchKey(ClientError):
            pass

    def __init__(self, call):
        self.objects, self._call = {}, call

    def get_object(self, Bucket, Key):
        if (content := self._call("get object", lambda: self.objects.get(Key))) is None:
            raise refusal("NoSuchKey", self.exceptions.NoSuchKey)
        return {"Body": io.BytesIO(content)}

    def put_object(self, Bucket, Key, Body):
        self._call("put object", lambda: self.objects.update({Key: Body}))


def _kind(key):
    return "topic" if key["pk"]["S"].startswith("topic#") else _stem(key["sk"]["S"])


def _stem(name):
    return re.match(r"[a-z]*", name)[0]
