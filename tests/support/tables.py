"""The stack's table, for tests that have no stack."""

from forgehand.storage.table import INDEX_ORDER, INDEXES


def make_table(dynamodb, name="table"):
    def keys(partition, order):
        return [{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": order, "KeyType": "RANGE"}]

    dynamodb.create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        KeySchema=keys("pk", "sk"),
        AttributeDefinitions=[{"AttributeName": n, "AttributeType": "S"} for n in ("pk", "sk", INDEX_ORDER, *INDEXES)],
        GlobalSecondaryIndexes=[
            {"IndexName": index, "KeySchema": keys(index, INDEX_ORDER), "Projection": {"ProjectionType": "ALL"}}
            for index in INDEXES
        ],
    )
