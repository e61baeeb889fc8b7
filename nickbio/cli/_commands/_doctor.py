"""`nickbio doctor`."""

from .._console import say


def doctor() -> None:
    """Report on Python, R, rpy2 and limma, with the remedy for each problem."""
    import importlib.metadata
    import platform
    import sys

    from nickbio.r._diagnosis import Finding, diagnose

    findings = [
        Finding("nickbio", importlib.metadata.version("nickbio")),
        Finding("Python", f"{platform.python_version()} ({sys.executable})"),
        *diagnose(),
    ]
    width = max(len(finding.part) for finding in findings)
    for part, state, remedy in findings:
        say(f"{'FIX' if remedy else 'ok':<4} {part:<{width}}  {state}")
        if remedy:
            say(f"     {remedy}")
    if any(finding.remedy for finding in findings):
        say("\nR is optional: only limma, .rds files and the R package need it.")
