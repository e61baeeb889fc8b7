import pytest
from numpy.testing import assert_allclose

import nickbio as nb


@pytest.mark.parametrize("offset", ["log(lengths) + rep(log(depth), each = 200)", "log(depth)"])
def test_the_offset_of_a_dgelist_is_honoured(r, tmp_path, offset):
    expected = r(
        f"""set.seed(1); group <- rep(0:1, 4); depth <- runif(8, 1, 3)
        lengths <- matrix(1, 200, 8); lengths[1:20, group == 1] <- 8
        counts <- matrix(rpois(1600, 500 * lengths * rep(depth, each = 200)), 200)
        dimnames(counts) <- list(paste0("g", 1:200), paste0("s", 1:8))
        y <- edgeR::DGEList(counts, group = group); y$offset <- {offset}
        saveRDS(y, path)
        fit <- edgeR::glmFit(y, model.matrix(~group), dispersion = 0.01, prior.count = 0)
        data.frame(logFC = fit$coefficients[, 2] / log(2))""",
        path=str(tmp_path / "y.rds"),
    )
    adata = nb.r.read_rds(tmp_path / "y.rds")
    for verb in ("limma", "differential_expression"):
        getattr(nb.tl, verb)(adata, "~ group", groups=False)
        assert_allclose(nb.get.result(adata, verb).table["logFC"], expected["logFC"], atol=0.02)
