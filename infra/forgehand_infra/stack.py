"""The whole instance. With `local_url` it is the same stack for the emulator, behind a front at that address."""

from aws_cdk import App, CfnOutput, Stack

from forgehand.workflows.catalog import Catalog
from forgehand_infra.alarms import Alarms
from forgehand_infra.bedrock import Bedrock
from forgehand_infra.bus import Bus
from forgehand_infra.cache import fingerprint
from forgehand_infra.edge import Edge
from forgehand_infra.functions import Functions
from forgehand_infra.gateway import Gateway
from forgehand_infra.machines import Machines, machine_prefix
from forgehand_infra.network import Network
from forgehand_infra.permissions import grant_all
from forgehand_infra.schedules import Schedules
from forgehand_infra.storage import Storage
from forgehand_infra.workers import Workers


class ForgehandStack(Stack):
    def __init__(self, app: App, catalog: Catalog, local_url: str | None = None) -> None:
        settings, local = catalog.settings, local_url is not None
        super().__init__(app, settings.name, description="Forgehand: coding agents worked from your forge")
        storage = Storage(self, settings)
        network = Network(self, settings, local)
        workers = Workers(self, settings, local)
        bus = Bus(self, settings.name)
        gateway = Gateway(self, settings.name)
        edge = Edge(self, settings, gateway, local_url)
        address, machines = local_url or gateway.api.api_endpoint, machine_prefix(settings.name)
        environment = network.environment | {
            "CLUSTER": workers.cluster.ref,
            "NAME": settings.name,
            "TABLE": storage.table.table_name,
            "BUCKET": storage.bucket.bucket_name,
            "BUS": bus.bus.event_bus_name,
            "MACHINES": machines,
            "BROKER": f"{address}/broker",
            "DASHBOARD": edge.url,
        }
        functions = Functions(self, catalog, environment, local)
        if network.private:
            functions.join(network)
        if settings.model.provider == "bedrock" and not settings.model.api_key:
            Bedrock(self, settings.model, functions)
        for key, value in edge.sign_in.items():
            functions["api"].add_environment(f"FORGEHAND_{key}", value)
        Machines(self, catalog, functions["step"])
        bus.connect(functions["router"], functions["sweeper"])
        Schedules(self, settings, functions["router"], bus.dead_letters)
        gateway.connect(functions)
        grant_all(functions, storage, workers, bus.bus.event_bus_arn, machines)
        alarms = Alarms(self, settings, bus.dead_letters)
        outputs = {
            **edge.outputs,
            "Webhooks": f"{address}/webhooks",
            "ApiId": gateway.api.api_id,
            "Cluster": workers.cluster.ref,
            "Table": storage.table.table_name,
            "Bucket": storage.bucket.bucket_name,
            "DeadLetters": bus.dead_letters.queue_url,
            "Machines": machines,
            "Catalog": fingerprint(catalog.to_json()),
            "AlarmTopic": alarms.topic.topic_arn,
            "SecurityGroup": network.security_group,
            "WorkerLog": workers.log.log_group_name,
            **{f"{name.title()}Function": function.function_name for name, function in functions.by_name.items()},
        }
        for name, value in outputs.items():
            CfnOutput(self, f"{name}Output", key=name, value=value)
