"""The types of what the figures are drawn from. `Evaluated` stands for a Report."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from rocsolid.analysis.calibration import Calibration
from rocsolid.analysis.thresholds import ThresholdChoice
from rocsolid.plot.series import Evaluated
from rocsolid.results.estimate import Estimate
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.sweep import Sweep

ScoreSource: TypeAlias = Evaluated | Sweep | Mapping[Any, Sweep]
CurveSource: TypeAlias = Evaluated | Sweep | ClassSweeps | Mapping[Any, Sweep | ClassSweeps]
MatrixSource: TypeAlias = Evaluated | Confusion | MultilabelConfusion
_Forecasts: TypeAlias = Calibration | Sweep | ClassSweeps
ReliabilitySource: TypeAlias = Evaluated | _Forecasts | Mapping[Any, _Forecasts]
IntervalSource: TypeAlias = (
    Evaluated | Mapping[Any, Estimate | Sweep | ClassSweeps | Confusion | MultilabelConfusion]
)
MarkedThreshold: TypeAlias = float | ThresholdChoice | Mapping[Any, float | ThresholdChoice]
