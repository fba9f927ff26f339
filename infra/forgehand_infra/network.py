"""A network with no way in: our own, or some subnets of the operator's."""

from aws_cdk import aws_ec2 as ec2
from constructs import Construct

from forgehand.config.settings import Settings


class Network(Construct):
    def __init__(self, scope: Construct, settings: Settings, local: bool) -> None:
        super().__init__(scope, "Network")
        self.private = bool(settings.network) and not local
        self.subnets, self.security_group = ["local"], "local"
        if not local:
            vpc, self.subnets = (settings.network.vpc, settings.network.subnets) if settings.network else self._own()
            self.security_group = ec2.CfnSecurityGroup(
                self, "SecurityGroup", vpc_id=vpc, group_description="Forgehand: no inbound traffic"
            ).attr_group_id
        self.environment = {
            "SUBNETS": ",".join(self.subnets),
            "SECURITY_GROUP": self.security_group,
            "PUBLIC_IP": "false" if self.private else "true",
        }

    def _own(self) -> tuple[str, list[str]]:
        """Public subnets need no NAT gateway, which alone would cost ten times the rest."""
        public = ec2.SubnetConfiguration(
            name="Public", subnet_type=ec2.SubnetType.PUBLIC, map_public_ip_on_launch=False
        )
        vpc = ec2.Vpc(
            self, "Vpc", max_azs=2, nat_gateways=0, subnet_configuration=[public], restrict_default_security_group=False
        )
        return vpc.vpc_id, [subnet.subnet_id for subnet in vpc.public_subnets]
