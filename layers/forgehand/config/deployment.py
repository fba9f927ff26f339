"""What matters only on AWS: the network and the alarms."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from forgehand.config.section import Section, Several


def _shaped(pattern: str, what: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"expected {what}")
        return value

    return AfterValidator(check)


EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
Email = Annotated[str, _shaped(EMAIL.pattern, "an email address")]
VpcId = Annotated[str, _shaped(r"vpc-[0-9a-f]{8,17}", "a VPC's id, such as vpc-0123abcd")]
SubnetId = Annotated[str, _shaped(r"subnet-[0-9a-f]{8,17}", "a subnet's id, such as subnet-0123abcd")]


class Network(Section):
    """An existing VPC, for the workers and for the functions that call the forge."""

    vpc: VpcId
    subnets: Several[SubnetId] = Field(min_length=1, max_length=16)


class Alarms(Section):
    email: Several[Email] = []
    daily_usd: float = Field(100, gt=0)
    """Spending on the model within 24 hours, over all repositories."""
