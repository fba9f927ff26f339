import pytest

from forgehand.config.model import Model
from forgehand.errors import Problem
from forgehand_cli.account import Account
from forgehand_cli.demo.model import Reply, say, scripted_model
from forgehand_cli.operating.model_check import model_answers
from tests.support.bedrock import bedrock


def test_the_doctor_asks_anthropic_for_one_token_with_the_stored_key():
    def script(request):
        assert request.body["max_tokens"] == 1
        return say("Hi") if request.headers["x-api-key"] == "right" else Reply(status=401)

    with scripted_model(script) as url:
        model = Model(base_url=url, api_key={"env": "KEY"})
        assert model_answers(model, lambda *_: "right", None) == "claude-opus-5-6 answers."
        with pytest.raises(Problem, match=r"answers 401.*Check `model\.api_key`"):
            model_answers(model, lambda *_: "wrong", None)


def test_the_doctor_signs_for_bedrock_with_the_operators_credentials():
    with bedrock(None, "us-east-1", {"test": ("test", "")}) as (url, accepted):
        model_answers(Model(provider="bedrock", base_url=url), None, Account("forgehand"))
        with pytest.raises(Problem, match=r"answers 403.*use-case form"):
            model_answers(Model(provider="bedrock", base_url=url, region="eu-west-1"), None, Account("forgehand"))
    assert accepted == [("test", "global.anthropic.claude-opus-5-6")]
