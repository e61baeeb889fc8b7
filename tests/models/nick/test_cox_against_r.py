import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nickbio as nb

SCRIPT = """
library(survival)
d <- read.csv(commandArgs(TRUE)[1])
fit <- coxph(Surv(time, event) ~ ridge(G1, G2, G3, G4, G21, theta = 4, scale = FALSE), d, eps = 1e-11)
plain <- concordance(Surv(time, event) ~ predict(fit), d, reverse = TRUE)
cat(format(c(coef(fit), plain$concordance), digits = 15))
"""


def test_cox_without_a_network_is_rs_ridge_coxph_under_ties(adata, tmp_path, rscript):
    X = adata.to_df()[["G1", "G2", "G3", "G4", "G21"]]
    y = adata.obs[["time", "event"]].assign(time=np.ceil(adata.obs["time"]))
    X.join(y).to_csv(tmp_path / "cohort.csv")
    (tmp_path / "cox.R").write_text(SCRIPT)
    output = subprocess.check_output([rscript, tmp_path / "cox.R", tmp_path / "cohort.csv"], text=True)
    *coefficients, concordance = map(float, output.split())

    model = nb.models.NICKCox(nb.get.network(adata), beta=0, C=1 / 4, normalize=False).fit(X, y)
    assert_allclose(model.coef_, coefficients, atol=1e-8)
    assert model.score(X, y) == pytest.approx(concordance)
