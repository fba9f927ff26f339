"""POST /broker/{operation}"""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ValidationError

from forgehand import jobs
from forgehand.aws import logger
from forgehand.errors import Problem, Transient
from forgehand.instance import deployed
from forgehand.receiving.gateway import body_of, respond
from forgehand.workers import broker

OPERATIONS: dict[str, tuple[Callable[[broker.Caller, Any], BaseModel | None], type[BaseModel]]] = {
    "next": (broker.next_job, jobs.Idle),
    "progress": (broker.progress, jobs.Progress),
    "finish": (broker.finish, jobs.Finished),
    "git": (broker.git, jobs.GitRequest),
    "model": (broker.model, jobs.ModelRequest),
    "link": (broker.link, jobs.LinkRequest),
}


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    operation, authorization = event["pathParameters"]["operation"], event["headers"].get("authorization", "")
    logger.clear_state()
    try:
        answer = _serve(operation, authorization, body_of(event))
    except broker.Unknown:
        return respond(401, {"message": "This is not the token of a current worker."})
    except broker.Unwanted:
        return respond(409, {"message": "The job has been called off or interrupted."})
    except (Problem, ValidationError) as error:
        return respond(400, {"message": str(error)})
    except Transient as error:
        return respond(503, {"message": str(error)})
    finally:
        logger.info("Served", operation=operation[:20])
    return respond(200, answer.model_dump() if answer else {})


def _serve(operation: str, authorization: str, body: bytes) -> BaseModel | None:
    if operation == "hello":
        broker.hello(deployed(), authorization, jobs.Hello.model_validate_json(body))
        return None
    if operation == "spare":
        return broker.spare(deployed(), authorization, jobs.Hello.model_validate_json(body))
    caller = broker.identify(deployed(), authorization)
    logger.append_keys(run=caller.run.id)
    if operation not in OPERATIONS:
        raise Problem("The broker has no such operation. The worker's image may be of another version.")
    serve, request = OPERATIONS[operation]
    return serve(caller, request.model_validate_json(body))
