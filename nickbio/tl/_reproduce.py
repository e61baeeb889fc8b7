"""The experiments of the NICK paper on one cohort, each as a table beside the published figures."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from ..evaluation import Result
from ..stats._inference import at_least
from ._coexpression import coexpression
from ._compare import compare, sweep
from ._cross_validate import cross_validate, permutation_test

Kept = TypeVar("Kept", bound=Result)
_METHODS = ("svm", "nick", "netprop", "hypergene")
_SIZES = (25, 50, 100, 250, 500)


def _published(part: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("published.toml").read_text("utf-8"))[part]


@dataclass(frozen=True, kw_only=True)
class Experiments:
    """One cohort with a network and `.obs["outcome"]`."""

    adata: AnnData
    cohort: str
    n_permutations: int
    n_other_permutations: int
    n_repeats: int
    n_jobs: int
    rng: int
    results: dict[str, Result] = field(default_factory=dict)
    """What the experiments run so far have to draw, by the paper's figure."""

    def table1(self) -> pd.DataFrame:
        """Co-expression by closeness. The published figures are from the Wang cohort."""
        coexpression(self.adata, rng=self.rng)
        table = self._keep(get.result(self.adata, "coexpression"), "figure1").table
        paper = pd.DataFrame(_published("table1")).T.add_prefix("paper_")
        return table.drop(columns=["kind", "sd_abs_r"]).join(paper, on="population")

    def figure2(self) -> pd.DataFrame:
        """PinnacleZ and HyperGene on real and shuffled networks, beside their baselines on t-test genes."""
        paper, rows = _published("figure2"), []
        for model, baseline in (("pinnaclez", "naive_bayes"), ("hypergene", "netprop")):
            cross_validate(self.adata, "outcome", baseline, **self._protocol)
            rows.append(
                {
                    "model": model,
                    **self._network_test(model, self.n_other_permutations, f"figure2_{model}"),
                    "baseline": baseline,
                    "baseline_auc": get.result(self.adata, "cross_validate").score,
                    "paper": paper[model].get(self.cohort, "-"),
                }
            )
        return pd.DataFrame(rows)

    def figure4(self) -> pd.DataFrame:
        """NICK along β."""
        sweep(self.adata, "outcome", "beta", **self._protocol)
        table = self._keep(get.result(self.adata, "sweep"), "figure4").table.rename(
            columns={"value": "beta", "score": "auc"}
        )
        return table.drop(columns="no_network").assign(paper=_published("figure4")[self.cohort])

    def table3(self) -> pd.DataFrame:
        """NICK on real and shuffled networks."""
        paper = _published("table3").get(self.cohort, {})
        published = {f"paper_{name}": paper.get(name, np.nan) for name in ("auc", "null_mean", "null_sd", "rank")}
        return pd.DataFrame([self._network_test("nick", self.n_permutations, "figure5") | published])

    def table4(self) -> pd.DataFrame:
        """Four methods by the number of selected genes, with their run times."""
        paper, tables = _published("table4").get(self.cohort, {}), []
        for size in _SIZES:
            compare(self.adata, "outcome", _METHODS, select=size, **self._protocol)
            table = get.result(self.adata, "compare").table.drop(columns="fdr")
            table.insert(0, "n_genes", size)
            tables.append(table.assign(paper_auc=table["model"].map(paper.get(str(size), {})).astype(float)))
        return pd.concat(tables, ignore_index=True)

    @property
    def _protocol(self) -> dict[str, Any]:
        return {"protocol": "paper", "n_repeats": self.n_repeats, "n_jobs": self.n_jobs, "rng": self.rng}

    def _keep(self, result: Kept, figure: str) -> Kept:
        self.results[figure] = result
        return result

    def _network_test(self, model: str, n_permutations: int, figure: str) -> dict[str, object]:
        permutation_test(self.adata, "outcome", model=model, n_permutations=n_permutations, **self._protocol)
        result = self._keep(get.result(self.adata, "permutation_test"), figure)
        return {
            "auc": result.observed,
            "no_network": result.no_network,
            "null_mean": result.null.mean(),
            "null_sd": pd.Series(result.null).std(),
            "rank": 1 + at_least(result.null, result.observed).sum(),
            "n_networks": 1 + len(result.null),
            "p_value": result.p_value,
            "verdict": result.verdict,
            "n_edges": result.n_edges,
        }
