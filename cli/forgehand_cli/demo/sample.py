"""The demo's repositories and issue, and what the scripted model answers there."""

from forgehand_cli.demo.model import Reply, Request, answer, say, use

REPOSITORY = "demo/prices"
TITLE = "Negative amounts are shown as $-5.00"
BODY = "A refund of five dollars appears as `$-5.00` on invoices. It should be `-$5.00`."
FEEDBACK = "Please also cover an amount under a dollar."

FILES = {
    "README.md": "# prices\n\nFormats amounts of money.\n",
    "AGENTS.md": "Amounts are whole cents. Never use floats for them.\n",
    ".smithy/config.yml": "verify: python3 -m unittest\n",
    "prices.py": """def shown(cents):
    return f"${cents / 100:,.2f}"
""",
    "test_prices.py": """import unittest

from prices import shown


class Shown(unittest.TestCase):
    def test_thousands(self):
        self.assertEqual(shown(123456), "$1,234.56")
""",
}

CONTEXT = f"{REPOSITORY}-context"
KNOWLEDGE = {
    "README.md": "# What we know about prices\n\nSmithy plans by these pages, and the Architect reviews by them.\n",
    "money.md": """# Money

## Test zero and both signs

Code that handles an amount is tested with a positive one, a negative one and zero. We once sent invoices for `-$0.00`.
""",
}

_PLAN = """### Cause

`shown` in `prices.py` puts the dollar sign before the formatted number, and so before its minus.

### Change

Format the absolute amount with `divmod`, which also rids it of a float, and put the sign first.

### Check

A test in `test_prices.py` for `-$5.00`"""

_FIX = """def shown(cents):
    dollars, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}${dollars:,}.{rest:02}"
"""

_TESTS = f"""{FILES["test_prices.py"]}
    def test_refunds(self):
        self.assertEqual(shown(-500), "-$5.00")
        self.assertEqual(shown(-5), "-$0.05")
"""

_FINDING = {
    "path": "test_prices.py",
    "line": 12,
    "severity": "medium",
    "text": "Nothing tests zero, so a slip from `<` to `<=` would print `-$0.00` unnoticed. Add `shown(0)`.",
    "guideline": "money.md#test-zero-and-both-signs",
}

_ZERO = f"""{_TESTS}
    def test_zero(self):
        self.assertEqual(shown(0), "$0.00")
"""


def script(request: Request) -> Reply:
    turn = _turn(request)
    return turn[request.calls] if request.calls < len(turn) else say("Done.")


def _turn(request: Request) -> list[Reply]:
    if "Write a plan" in request.prompt and TITLE in request.prompt:
        question = "Should a refund be in brackets, as accountants write it? I assumed not."
        return [use("Read", file_path="prices.py"), answer(plan=f"{_PLAN}.", open_questions=[question])]
    if "Revise your plan" in request.prompt and FEEDBACK in request.prompt:
        return [answer(plan=f"{_PLAN} and for `-$0.05`.", note="Added an amount under a dollar to the test.")]
    if "Implement this plan" in request.prompt and "divmod" in request.prompt:
        return [
            use("Read", file_path="test_prices.py"),
            use("Write", file_path="prices.py", content=_FIX),
            use("Write", file_path="test_prices.py", content=_TESTS),
            use("Bash", command="git commit -am 'Put the minus before the dollar sign'"),
            answer(summary="`shown` now puts the minus first and works in whole cents. A new test covers refunds."),
        ]
    if "Review these changes" in request.prompt and "test_refunds" in request.prompt:
        return [
            use("mcp__knowledge__search", query="testing amounts"),
            answer(summary="The fix is right, and rids `shown` of a float. One case is untested.", comments=[_FINDING]),
        ]
    if "There are new comments" in request.prompt and str(_FINDING["text"]) in request.prompt:
        return [
            use("Read", file_path="test_prices.py"),
            use("Write", file_path="test_prices.py", content=_ZERO),
            use("Bash", command="git commit -am 'Test an amount of zero'"),
            answer(summary="Added a test that zero is shown as `$0.00`."),
        ]
    excuse = "The demo's model is a script that knows one issue. Run `forgehand demo --config FILE` for a real one."
    return [answer(**dict.fromkeys(request.tools["StructuredOutput"].get("required", []), excuse))]
