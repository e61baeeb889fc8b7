import pytest

from nickbio.r._diagnosis import missing_requirement


@pytest.fixture(scope="session", autouse=True)
def _needs_r():
    if problem := missing_requirement():
        pytest.skip(problem)


@pytest.fixture(scope="session")
def r():
    """Evaluate R code in the session that nickbio starts, with the given variables set."""
    from nickbio.r._session import _start_r

    robjects, _ = _start_r()
    from rpy2.robjects import numpy2ri, pandas2ri

    def evaluate(code, **variables):
        with (robjects.default_converter + numpy2ri.converter + pandas2ri.converter).context():
            return robjects.r(f"function({', '.join(variables)}) {{ {code} }}")(*variables.values())

    return evaluate
