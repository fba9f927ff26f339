import random

from forgehand.storage.table import INDEX_ORDER, Item, Table
from forgehand_cli.local.emulator import running_emulator
from tests.support.tables import make_table


class Row(Item):
    name: str
    order: str
    open: bool

    def index_keys(self):
        return {INDEX_ORDER: self.order} | ({"by_open": "rows"} if self.open else {})


def test_the_emulators_pages_are_those_of_a_sorted_list_while_items_come_move_and_go(tmp_path):
    dice, rows = random.Random(1), {}
    with running_emulator(tmp_path) as emulator:
        make_table(client := emulator.client("dynamodb"))
        table = Table(client, "table")
        for _ in range(150):
            name, bound = (f"{dice.randrange(20):02}" for _ in range(2))
            if dice.random() < 0.2:
                table.delete(("p", f"row#{name}"))
                rows.pop(name, None)
            else:
                rows[name] = Row(name=name, order=f"{dice.randrange(20):02}{name}", open=dice.random() < 0.7)
                table.put(("p", f"row#{name}"), rows[name])
            limit, backwards = dice.choice([None, 1, 3]), dice.random() < 0.5
            later = [rows[name] for name in sorted(rows, reverse=backwards) if name >= bound]
            assert table.query("p", "row#", Row, bound, backwards, limit) == later[:limit]
            before = dice.choice([bound, *(row.order for row in rows.values())])
            older = sorted((r for r in rows.values() if r.open and r.order < before), key=lambda r: r.order)
            assert table.listing("by_open", "rows", Row, before, limit) == older[::-1][:limit]
