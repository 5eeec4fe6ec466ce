"""The trainer of every model. Each is imported when needed, as some libraries load slowly."""

from pkgutil import resolve_name

from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from linkwise.models.registry import MODELS
from linkwise_worker.fitting.interface import DocumentNetwork, Fit, FitContext


def fit_model(name: str, network: DocumentNetwork, settings: BaseModel, context: FitContext) -> Fit:
    trainer = resolve_name(MODELS[name].trainer)
    # The trainers split their own work among cores; BLAS threads on top only wait for each other.
    with threadpool_limits(1, user_api="blas"):
        fit: Fit = trainer(network, settings, context)
    context.progress(1.0)
    return fit
