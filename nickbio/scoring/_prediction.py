"""The predictions for new samples, and each gene's part in one of them."""

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import SignatureError
from .._lineage import LINEAGE
from ..evaluation._results._samples import Contributions, Predictions
from ..get._column import matching_columns
from ..models._signature._signature import Signature
from ..notes import Note, notes_table
from ..notes._verbs import SCORED_WITH_COVARIATES, SCORED_WITHOUT_COVARIATES
from ..samples._covariates import trained_covariates
from ._new_data import Scorable
from ._screen import denial_notes


def _covariates(
    adata: AnnData, signature: Signature, expression_only: bool | None, *, allow_missing: bool
) -> tuple[pd.DataFrame | None, list[Note]]:
    if (joint := signature.joint) is None or expression_only:
        return None, []
    if expression_only is None and not any(matching_columns(adata, name) for name in joint.names):
        return None, [SCORED_WITHOUT_COVARIATES(names=joint.names)]
    table, notes = trained_covariates(adata, joint, adata.obs_names, allow_missing=allow_missing)
    return table, [SCORED_WITH_COVARIATES(names=joint.names), *notes]


def predictions(
    adata: AnnData,
    model: Signature,
    new: Scorable,
    *,
    at: float | None,
    expression_only: bool | None,
    allow_missing: bool,
) -> Predictions:
    covariates, clinical_notes = _covariates(adata, model, expression_only, allow_missing=allow_missing)
    table = model.predict(new.expression, covariates, at=at)
    if (denied := (new.reasons != "").to_numpy()).any():
        table.loc[denied, table.columns.drop("sample")] = np.nan
        table["reason"] = new.reasons.to_numpy()
    return Predictions(
        table=table,
        n_missing_genes=int(new.lost.sum()),
        weight_lost=new.weight_lost,
        notes=notes_table(new.notes + clinical_notes + denial_notes(new.reasons)),
        params={"at": at, "covariates": [] if covariates is None else list(covariates)},
    )


def _by_pathway(parts: pd.DataFrame) -> pd.DataFrame | None:
    from ..evaluation._pathways import built_in_sets  # a prediction does without them

    if (sets := built_in_sets(pd.Index(parts["gene"]), min_size=2)) is None:
        return None
    table = sets.table[["pathway", "collection"]].assign(
        n_genes=sets.members.count_nonzero(axis=1), contribution=sets.members @ parts["contribution"].to_numpy()
    )
    return table.sort_values("contribution", key=abs, ascending=False, kind="stable", ignore_index=True)


def gene_contributions(model: Signature, new: Scorable, sample: str, *, in_sample: bool | None) -> Contributions:
    from ..evaluation._signature import lineage_of  # it loads scikit-learn, which a prediction does without

    if reason := new.reasons[[sample]].iloc[0]:
        raise SignatureError(f"Sample {sample!r} has no score to explain. {reason}")
    profile = new.expression.loc[[sample]]
    deviation, scores = model.deviations(profile)[0], model.scores(profile)[0]
    row = int(np.argmax(scores))
    table = pd.DataFrame({"gene": model.genes, "deviation": deviation, "weight": model.weights[row]})
    table["contribution"] = deviation * model.weights[row]
    meanings = model.classes[-len(scores) :] or ["higher risk" if model.kind == "survival" else "a higher value"]
    return Contributions(
        sample=sample,
        score=float(scores[row]),
        intercept=float(model.intercept[row]),
        towards=meanings[row],
        table=table.sort_values("contribution", key=abs, ascending=False, ignore_index=True),
        pathways=_by_pathway(table),
        in_sample=in_sample,
        params={LINEAGE: lineage_of(model)},
    )
