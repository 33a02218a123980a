"""The settings that tuning chose."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NetSettings:
    mix: float  # glmnet's alpha
    strength: float  # glmnet's lambda


@dataclass(frozen=True)
class ForestSettings:
    columns_per_split: int
    split_rule: str
    smallest_leaf: int


@dataclass(frozen=True)
class BoosterSettings:
    eta: float
    max_depth: int
    gamma: float
    colsample_bytree: float
    min_child_weight: float
    subsample: float
    rounds: int = 0


@dataclass(frozen=True)
class Settings:
    net: NetSettings
    forest: ForestSettings
    booster: BoosterSettings


@dataclass(frozen=True)
class SurvivalForestSettings:
    predictors: tuple[int, ...]
    columns_per_split: int
    smallest_leaf: int


@dataclass(frozen=True)
class FailureTimeSettings:
    distribution: str
    scale: float
    centre: float  # the log days that boosting starts from
    trees: BoosterSettings
