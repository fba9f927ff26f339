import pytest

from forgehand_worker.git.guards import weakened_in


def diff(path, *lines):
    return "\n".join([f"diff --git a/{path} b/{path}", *lines, ""])


@pytest.mark.parametrize(
    ("path", "line", "found"),
    [
        ("tests/app.py", "-def test_sum():", "removes test_sum"),
        ("app_test.go", "-func TestSum(t *testing.T) {", "removes TestSum"),
        ("src/app.spec.ts", "-  it('adds up', () => {", "removes adds up"),
        ("test_app.py", "+@pytest.mark.skip", "skips with @pytest.mark.skip"),
        ("src/app.test.js", "+it.skip('adds', f)", "skips with it.skip('adds', f)"),
        ("src/AppTest.java", "+  @Disabled", "skips with @Disabled"),
        ("tests/app.py", "deleted file mode 100644", "deleted"),
    ],
)
def test_a_removed_or_skipped_test_is_named(path, line, found):
    assert weakened_in(diff(path, line)) == [f"{path}: {found}"]


def test_moved_tests_and_other_code_are_not():
    moved = diff("tests/a.py", "-def test_sum():") + diff("tests/b.py", "+def test_sum(fixture):")
    assert weakened_in(moved + diff("app.py", "-def test_connection():")) == []
