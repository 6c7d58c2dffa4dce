"""What a user may set about training."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator, model_validator

from sctrnn_ros.data.channels import Kind

MAX_UNITS = 1024
WIDE_PRIOR = 0.1
"""Between the paper's 0.001, for one motion, and its 1 and 100, for a state of each sequence."""

TimeConstant = Annotated[float, Field(ge=1)]
Groups = dict[TimeConstant, PositiveInt]
"""How many units have each time constant: {2: 20, 30: 10} is 20 fast units and 10 slow ones."""


class Settings(BaseModel):
    """The keys of a training config. Training decides whatever is left at None."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    joints: tuple[str, ...] | None = None
    sensed: tuple[str, ...] = ()
    kinds: dict[str, Kind] = {}
    rate: float | None = Field(default=None, gt=0)

    urdf: str | Path | None = None
    hand: tuple[str, ...] = ()
    objects: dict[str, tuple[str, ...]] | None = None
    loose: tuple[str, ...] = ()

    motion: Literal["once", "cyclic"] | None = None
    blend: bool = True

    units: int = Field(default=48, ge=1, le=MAX_UNITS)
    tau: TimeConstant | tuple[TimeConstant, ...] | Groups | None = None
    learn_tau: bool = False
    initial_variance: float = Field(default=0.001, gt=0)
    precision_offset: float = Field(default=0.0, ge=-20, le=20)

    epochs: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0)
    loss: Literal["likelihood", "squared_error"] = "likelihood"
    optimiser: Literal["soap", "momentum"] = "soap"
    learning_rate: float = Field(default=0.01, gt=0)

    carry: float | None = Field(default=None, ge=0, lt=1)
    sensed_carry: float = Field(default=1.0, ge=0, le=1)
    input_noise: float | None = Field(default=None, ge=0)
    weight_decay: float | None = Field(default=None, ge=0)

    @field_validator("hand", mode="before")
    @classmethod
    def _split_the_hands(cls, given: Any) -> Any:
        return tuple(filter(None, given.split(","))) if isinstance(given, str) else given or ()

    @model_validator(mode="before")
    @classmethod
    def _count_the_groups_units(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("tau"), dict):
            sizes = given["tau"].values()
            if all(isinstance(size, int) for size in sizes):
                return {"units": sum(sizes), **given}
        return given

    @property
    def as_taught(self) -> bool:
        """Whether the demonstrations are learned whole and as they are, as in the paper."""
        return self.own_states or not self.blend

    @property
    def own_states(self) -> bool:
        """Whether the prior is so wide that each demonstration may be a motion of its own."""
        return self.initial_variance >= WIDE_PRIOR
