"""Telling another platform from another mix of patients."""

import numpy as np

# In training standard deviations. A smaller shift costs less than harmonising does when the mix differs.
_LEAST_SHIFT, _LEAST_FOLD = 0.5, 1.5
_MAX_SAMPLES, _MAX_GENES, _N_AXES = 300, 2000, 5


def is_shifted(z: np.ndarray, n_trained: int) -> bool:
    """Whether a cohort's genes have other levels or spreads than in training, beyond what its patients explain.

    `z` is samples x genes in training's z-scores. Another mix of patients moves the means along the axes on which
    the patients differ from each other. A platform moves each gene by itself.
    """
    z = z[:: 1 + len(z) // _MAX_SAMPLES]
    z = z[:, np.isfinite(z).mean(axis=0) > 0.5]
    z = z[:, :: 1 + z.shape[1] // _MAX_GENES]
    n, n_genes = z.shape
    if not n_genes:
        return False
    shift = np.nanmean(z, axis=0)
    centred = np.nan_to_num(z - shift)
    _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
    n_axes = min(_N_AXES, 1 + n // 10, (n_genes + 2) // 4)
    reach = 3 * lengths[:n_axes] / np.sqrt(n)
    shift = shift - np.clip(axes[:n_axes] @ shift, -reach, reach) @ axes[:n_axes]
    chance = (1 / n + 1 / n_trained) * (1 + 3 * np.sqrt(2 / n_genes))
    spreads = centred.std(axis=0)
    fold = abs(np.log(np.median(spreads[spreads > 0]))) if spreads.any() else 0
    moved = np.mean(np.minimum(shift**2, 9)) > _LEAST_SHIFT**2 + chance
    return bool(moved or fold > np.log(_LEAST_FOLD + 1 / np.sqrt(n_genes) + 1 / n))
