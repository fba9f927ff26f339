"""The operators' API. The caller is checked before any route is looked for, so no route can forget to."""

import pkgutil
from importlib import import_module
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic_core import from_json

from forgehand.api import routes
from forgehand.api.sign_in import OPERATORS, NotSignedIn, user_of
from forgehand.api.views import NotFound
from forgehand.errors import Problem, Transient
from forgehand.receiving.gateway import body_of, respond
from forgehand.runs.store import NoSuchRun

app = APIGatewayHttpResolver(enable_validation=True)
for module in pkgutil.iter_modules(routes.__path__):
    app.include_router(import_module(f"{routes.__name__}.{module.name}").router)


def serve(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    response = _answer(event, context)
    response["headers"] |= {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    return response


def _answer(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    try:
        user = user_of(event["headers"].get("authorization", ""))
        if event["requestContext"]["http"]["method"] != "GET" and not user.operator:
            return respond(403, {"message": f"You may only watch. Steering is for the group `{OPERATORS}`."})
        if fault := _fault_in(body_of(event)):
            return respond(422, {"message": f"The body cannot be read as JSON: {fault}."})
        app.append_context(user=user)
        # Every body is JSON, also where `curl -d` or `fetch` calls it a form or plain text.
        return app.resolve(event | {"headers": event["headers"] | {"content-type": "application/json"}}, context)
    except NotSignedIn as refusal:
        return respond(401, {"message": str(refusal)})
    except (NoSuchRun, NotFound) as missing:
        return respond(404, {"message": str(missing)})
    except Problem as problem:
        return respond(409, {"message": str(problem)})
    except Transient as passing:
        return respond(503, {"message": f"{passing}. Try again."})


def _fault_in(body: bytes) -> ValueError | None:
    """The resolver's own parser crashes on deep nesting and on huge numbers. This one has limits."""
    try:
        from_json(body or b"null")
    except ValueError as fault:
        return fault
    return None


@app.exception_handler(RequestValidationError)  # type: ignore[untyped-decorator]
def _invalid(error: RequestValidationError) -> Response[dict[str, str]]:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return Response(422, "application/json", {"message": "; ".join(faults)})


@app.get("/api/openapi.json", include_in_schema=False)
def _openapi() -> Response[str]:
    # These models are slow to import, and no other route needs them.
    from aws_lambda_powertools.event_handler.openapi.models import HTTPBearer

    schema = app.get_openapi_json_schema(
        title="Forgehand", version="1", security_schemes={"token": HTTPBearer()}, security=[{"token": []}]
    )
    return Response(200, "application/json", schema)
