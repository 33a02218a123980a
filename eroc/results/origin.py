"""What every analysis records about its file and its software."""

from dataclasses import dataclass, field

from eroc.versions import software_versions


@dataclass(frozen=True, kw_only=True, eq=False)
class Origin:
    """No model stores this, or its version would depend on it."""

    file_hash: str
    median_follow_up_days: float | None = None  # None without follow-up times; NaN if it cannot be given
    software: dict[str, str] = field(default_factory=software_versions)
