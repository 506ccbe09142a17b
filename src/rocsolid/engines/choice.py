"""Decide whether a cluster does the work, and which."""

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rocsolid.results.errors import InputError, option

if TYPE_CHECKING:
    from rocsolid.engines.cluster import Cluster


def engine_of(source: Any) -> str | None:
    """The name of the engine, for a data frame of Dask or Spark."""
    names = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if not hasattr(type(source), "columns"):
        return None
    return "spark" if "pyspark" in names else "dask" if names & {"dask", "dask_expr"} else None


def cluster_for(
    sources: Sequence[Any], scheduler: Any, cleanup: contextlib.ExitStack
) -> "Cluster | None":
    """The cluster that the sources lie on, or that `scheduler` names, until `cleanup` ends."""
    frames = {engine: source for source in sources if (engine := engine_of(source))}
    if "spark" in frames and (scheduler is not None or "dask" in frames):
        raise InputError(
            f"A Spark DataFrame is evaluated on Spark. Give no Dask table or {option('scheduler')} "
            "with it."
        )
    if not frames and scheduler is None:
        return None
    cluster: Cluster
    if "spark" in frames:
        from rocsolid.engines.on_spark import OnSpark

        cluster = OnSpark(frames["spark"])
    else:
        try:
            from rocsolid.engines.on_dask import OnDask

            cluster = OnDask(scheduler)
        except ImportError as error:
            raise InputError(
                f"{option('scheduler')} needs Dask: {error}. Install rocsolid's extra `dask`."
            ) from None
    cleanup.callback(cluster.close)
    cluster.check()
    return cluster
