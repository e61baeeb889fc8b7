"""`nickbio doctor`."""

import typer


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
        typer.echo(f"{'FIX' if remedy else 'ok':<4} {part:<{width}}  {state}")
        if remedy:
            typer.echo(f"     {remedy}")
    if any(finding.remedy for finding in findings):
        typer.echo("\nR is optional: only limma, .rds files and the R package need it.")
