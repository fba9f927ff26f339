"""The doctor's checks of the stack and of the account's quotas."""

from collections.abc import Iterator

from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.workflows.catalog import Catalog
from forgehand_cli.account import Account, explained
from forgehand_cli.operating.dead_letters import DeadLetters
from forgehand_cli.operating.findings import Finding, Note, check
from forgehand_infra.cache import fingerprint

_ON_DEMAND_VCPUS = {"ServiceCode": "fargate", "QuotaCode": "L-3032A538"}
# Beside the call that each worker keeps open to the broker.
_SPARE_CALLS = 20


def check_account(account: Account, catalog: Catalog) -> Iterator[Finding]:
    yield check("stack", lambda: _current(account, catalog))
    yield check("Fargate quota", lambda: fargate_quota(account, catalog.settings))
    yield check("Lambda quota", lambda: lambda_quota(account, catalog.settings))
    yield check("alarms", lambda: _alarms_are_heard(account))
    yield check("dead letters", lambda: _no_dead_letters(account))


def _current(account: Account, catalog: Catalog) -> str:
    if account.outputs["Catalog"] != fingerprint(catalog.to_json()):
        raise Note("the settings or workflows here differ from the deployed ones. Run `forgehand deploy`.")
    return f"{account.stack} in {account.region} has these settings."


def fargate_quota(account: Account, settings: Settings) -> str:
    quotas = account.client("service-quotas")
    with explained("read the quota"):
        try:
            allowed = quotas.get_service_quota(**_ON_DEMAND_VCPUS)["Quota"]["Value"]
        except quotas.exceptions.NoSuchResourceException:
            allowed = quotas.get_aws_default_service_quota(**_ON_DEMAND_VCPUS)["Quota"]["Value"]
    largest = max(profile.cpu for profile in settings.worker.profiles()) / 1024
    wanted = largest * settings.worker.max_workers + settings.worker.cpu / 1024 * settings.worker.spare_workers.count
    fix = f"Ask for {wanted:g} in Service Quotas, under Fargate On-Demand vCPU resource count."
    if allowed < largest:
        raise Problem(f"the account may run {allowed:g} vCPUs, and one worker needs {largest:g}. {fix}")
    if allowed < wanted:
        raise Note(f"the account may run {allowed:g} vCPUs, so runs will queue before `worker.max_workers`. {fix}")
    return f"{allowed:g} vCPUs, of which the workers need at most {wanted:g}."


def lambda_quota(account: Account, settings: Settings) -> str:
    with explained("read the quota"):
        allowed = account.client("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
    if allowed < (wanted := 2 * settings.worker.max_workers + _SPARE_CALLS):
        raise Note(
            f"the account may run {allowed} functions at once, so a busy instance will refuse webhooks. "
            f"Ask for {max(wanted, 1000)} in Service Quotas, under Lambda's Concurrent executions."
        )
    return f"{allowed} functions at once."


def _alarms_are_heard(account: Account) -> str:
    with explained("read the topic"):
        found = account.client("sns").list_subscriptions_by_topic(TopicArn=account.outputs["AlarmTopic"])
    heard = [each["Endpoint"] for each in found["Subscriptions"] if each["SubscriptionArn"].startswith("arn:")]
    if not heard:
        raise Note("nobody hears them. Set `alarms.email`, deploy, and follow the link in the mail from AWS.")
    return f"they go to {', '.join(heard)}."


def _no_dead_letters(account: Account) -> str:
    if count := DeadLetters(account).count():
        raise Problem(f"{count} events were not handled. See them with `forgehand dead-letters`.")
    return "none."
