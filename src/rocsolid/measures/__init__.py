"""The metrics. Each knows the statistics that it needs, and its own value, interval and test."""

# Importing these fills the registry.
from rocsolid.measures import answer_formulas as answer_formulas
from rocsolid.measures import count_formulas as count_formulas
from rocsolid.measures import mean_formulas as mean_formulas
from rocsolid.measures import operating_points as operating_points
from rocsolid.measures import partial_areas as partial_areas
from rocsolid.measures import score_formulas as score_formulas
from rocsolid.measures import selective_risk as selective_risk
from rocsolid.measures import stability as stability
from rocsolid.measures import weighted_kappa as weighted_kappa
