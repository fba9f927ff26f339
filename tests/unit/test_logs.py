from hypothesis import given
from hypothesis import strategies as st

from forgehand.actions.logs import MOST_CHARACTERS, excerpt


def test_an_error_deep_in_a_long_log_is_kept_with_its_surroundings_and_the_end():
    noise = "2027-01-01T10:00:00.123Z Downloading a package\n" * 100_000
    found = excerpt(f"{noise}test_sum\n\x1b[31mAssertionError: 3 != 4\x1b[0m\n  at sum.py:7\n{noise}exit code 1\n")
    assert "Downloading a package\ntest_sum\nAssertionError: 3 != 4\n  at sum.py:7" in found
    assert found.endswith("exit code 1") and "2027-" not in found


@given(st.lists(st.sampled_from(["error", "", "x" * 5000, "fine"])), st.integers(1, 300))
def test_no_log_overflows_the_prompt(lines, times):
    assert len(excerpt("\n".join(lines * times))) <= MOST_CHARACTERS
