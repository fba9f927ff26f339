"""The workers' size, image and number."""

from typing import Self

from pydantic import Field, model_validator

from forgehand.config.section import Section
from forgehand.config.spares import SpareWorkers
from forgehand.subjects import is_listed

INCLUDED_DISK = 20
# By CPU units, the gigabytes of memory that Fargate offers.
_SIZES = {
    256: range(1, 3),
    512: range(1, 5),
    1024: range(2, 9),
    2048: range(4, 17),
    4096: range(8, 31),
    8192: range(16, 61, 4),
    16384: range(32, 121, 8),
}


class Profile(Section):
    image: str | None = None
    cpu: int = 1024
    memory: int = 4096
    disk: int = Field(INCLUDED_DISK, ge=INCLUDED_DISK, le=200)
    idle_seconds: int = Field(300, ge=0)


class Workers(Profile):
    max_workers: int = Field(6, ge=1)
    spare_workers: SpareWorkers = SpareWorkers()
    repositories: dict[str, Profile] = {}
    """What differs for some repositories, by name or pattern. The first that fits applies."""

    @model_validator(mode="after")
    def _sizes_that_fargate_has(self) -> Self:
        for profile in self.profiles():
            if profile.cpu not in _SIZES:
                raise ValueError(f"cpu is in 1024ths of a processor. Choose from: {', '.join(map(str, _SIZES))}")
            offered = [gigabytes * 1024 for gigabytes in _SIZES[profile.cpu]]
            if profile.memory not in offered:
                raise ValueError(
                    f"with cpu {profile.cpu}, memory is from {offered[0]} to {offered[-1]} MB "
                    f"in steps of {offered[1] - offered[0]}, not {profile.memory}"
                )
        return self

    def profiles(self) -> list[Profile]:
        """The default profile, then one for each entry of `repositories`."""
        default = Profile.model_validate(self.model_dump(include=set(Profile.model_fields)))
        return [
            default,
            *(default.model_copy(update=p.model_dump(exclude_unset=True)) for p in self.repositories.values()),
        ]

    def profile_number(self, repository: str) -> int:
        return next((n for n, pattern in enumerate(self.repositories, 1) if is_listed(repository, [pattern])), 0)

    def profile(self, repository: str) -> Profile:
        return self.profiles()[self.profile_number(repository)]
