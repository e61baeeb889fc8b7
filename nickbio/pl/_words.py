"""Times and outcomes in words, for figures and pages alike."""

from ..evaluation import Result


def time_words(result: Result, time: float) -> str:
    unit = result.params.get("time_unit")
    return f"{time:.4g} {unit}" if unit else f"time {time:.4g}"


def follow_up_label(result: Result) -> str:
    unit = result.params.get("time_unit")
    return f"Follow-up ({unit})" if unit else f"Follow-up (the unit of “{result.params['time']}”)"


def outcome_words(result: Result) -> str:
    """What is predicted, to follow "predicting"."""
    params = result.params
    if params["horizon"] is not None:
        return f"“{params['target']}” by {time_words(result, params['horizon'])}"
    return f"{'time to ' if params['time'] else ''}“{params['target']}”"
