from datetime import datetime

import pytest

from forgehand.config.reading import ConfigError, read
from forgehand.config.worker import Workers


def spares(text):
    return read("forgehand.yml", f"spare-workers: {text}".encode(), Workers).spare_workers


@pytest.mark.parametrize(
    ("moment", "wanted"),
    [
        ("2027-01-04T06:59Z", 0),
        ("2027-01-04T07:00Z", 2),
        ("2027-01-08T16:59Z", 2),
        ("2027-01-08T17:00Z", 0),
        ("2027-01-09T12:00Z", 0),
    ],
)
def test_spares_are_wanted_in_the_working_hours_of_their_time_zone(moment, wanted):
    at = datetime.fromisoformat(moment).timestamp()
    assert spares("{count: 2, timezone: Europe/Berlin}").wanted_at(at) == wanted
    assert Workers().spare_workers.wanted_at(at) == 0


def test_a_number_is_the_count_and_mistakes_are_named():
    assert spares("3").count == 3
    with pytest.raises(ConfigError, match="no time zone Mars"):
        spares("{timezone: Mars}")
    with pytest.raises(ConfigError, match="from_hour must come before"):
        spares("{from_hour: 22, to_hour: 6}")
