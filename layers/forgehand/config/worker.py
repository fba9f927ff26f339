"""The workers' size, image and number."""

from pydantic import Field

from forgehand.config.section import Section
from forgehand.subjects import is_listed


class Profile(Section):
    image: str | None = None
    cpu: int = 1024
    memory: int = 4096
    idle_seconds: int = Field(300, ge=0)


class Workers(Profile):
    max_workers: int = Field(6, ge=1)
    repositories: dict[str, Profile] = {}
    """What differs for some repositories, by name or pattern. The first that fits applies."""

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
