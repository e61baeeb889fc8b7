import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose

import nickbio as nb

GENES = ["TP53", "MYC", "SEPTIN2", "ESR1", "EGFR"]


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nMYC\nSEPT2\n",
        "\ufeffMy panel\r\n\r\ngene\r\ntp53\r\n MYC \r\nSEPTIN2",
        "TP53, MYC, SEPTIN2\n",
        "7157\n4609\n4735\n",
        "well;assay;id\nA1;x;ENSG00000141510.18\nA2;y;ENSG00000136997\nA3;z;ENSG00000168385\n",
        "gene,a,b\nTP53,1.5,2\nMYC,3,4\nSEPTIN2,2099,1956\n",
        "sample,TP53,MYC,SEPTIN2\na,1.5,2,3\nb,2,3,4\n",
        "probe\ta\nTP53_at\t1.5\nMYC_at\t2.5\nSEPTIN2_at\t3.5\n",
    ],
)
def test_the_genes_of_a_platform_are_found_in_any_list_or_table(tmp_path, text):
    (tmp_path / "genes.txt").write_bytes(text.encode())
    adata = AnnData(pd.DataFrame(np.arange(10.0).reshape(2, 5), ["a", "b"], [f"{gene}_at" for gene in GENES]))
    nb.pp.prepare(adata, probes={f"{gene}_at": gene for gene in GENES}, scale="log", genes=tmp_path / "genes.txt")
    assert set(nb.get.expression(adata)) == set(GENES[:3])


def test_a_list_of_other_genes_is_refused():
    with pytest.raises(ValueError, match=r"names 0 of the data's genes.*1007_s_at"):
        nb.pp.prepare(nb.datasets.simulate(n_genes=100), genes=["1007_s_at", "1053_at"])


def test_a_model_of_counts_scores_a_table_of_the_platform_alone():
    adata = nb.datasets.simulate(n_samples=40, n_genes=300)
    adata.X = np.random.default_rng(0).poisson(2**adata.X).astype(float)
    whole, platform = adata.copy(), adata[:, ::3].copy()
    nb.pp.prepare(adata, genes=platform)
    nb.tl.analyze(adata, "outcome", network_key=False, n_repeats=1, n_jobs=1)
    result = nb.get.result(adata, "analyze")

    assert result.signature.genes == platform.var_names.tolist()
    scores = [
        nb.get.result(nb.tl.predict(new, result, copy=True), "predict").table["score"] for new in (whole, platform)
    ]
    assert_allclose(*scores)
