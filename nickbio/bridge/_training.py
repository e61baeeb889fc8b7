"""In R an analysis is kept apart from its data, so the two may not belong together."""

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import SignatureError
from ..evaluation import Analysis, Result
from ..scoring._new_data import gene_expression, signature_columns


def check_training(training: AnnData, analysis: Result) -> None:
    """Refuse data that lacks the analysis's samples, or in which they do not have the signature's gene means."""
    if not isinstance(analysis, Analysis) or analysis.signature is None:
        raise SignatureError("`analysis` must be the result of nick_analyze(), with a signature.")
    samples, signature = pd.Index(analysis.cross_validation.predictions["sample"]).unique(), analysis.signature
    fault = "`training` is not the data that the model was trained on: {}. Give that data, or the fit alone."
    if len(absent := samples.difference(training.obs_names)):
        raise SignatureError(fault.format(f"it lacks {len(absent):,} of the samples, such as {list(absent[:3])}"))
    layer = analysis.params["layer"]
    try:
        values = gene_expression(training, signature, probes=None, scale=None, layer=layer, exact=True)[0]
    except ValueError as error:
        raise SignatureError(fault.format(str(error).rstrip("."))) from error
    means = signature_columns(values, signature).loc[samples].mean().to_numpy()
    # Filled-in values can move a gene's mean, so the typical gene decides.
    if not np.median(np.nan_to_num(np.abs(means - signature.center), nan=np.inf)) <= 1e-4 * np.median(signature.spread):
        raise SignatureError(fault.format("the samples have the same names, but other genes or values"))
