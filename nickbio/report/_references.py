"""The works that the methods cite."""

from collections.abc import Iterable

_REFERENCES = {
    "Anaya 2016": (
        "Anaya J (2016). OncoLnc: linking TCGA survival data to mRNAs, miRNAs, and lncRNAs. PeerJ Comput Sci 2:e67. "
        "doi:10.7717/peerj-cs.67"
    ),
    "Besag and Clifford 1991": ("Besag J, Clifford P (1991). Sequential Monte Carlo p-values. Biometrika 78:301–304."),
    "DerSimonian and Laird 1986": (
        "DerSimonian R, Laird N (1986). Meta-analysis in clinical trials. Control Clin Trials 7:177–188."
    ),
    "Gillespie et al. 2022": (
        "Gillespie M, Jassal B, Stephan R, et al. (2022). The reactome pathway knowledgebase 2022. Nucleic Acids Res "
        "50:D687–D692. doi:10.1093/nar/gkab1028"
    ),
    "Grambsch and Therneau 1994": (
        "Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics based on weighted residuals. "
        "Biometrika 81:515–526."
    ),
    "Knapp and Hartung 2003": (
        "Knapp G, Hartung J (2003). Improved tests for a random effects meta-regression with a single covariate. "
        "Stat Med 22:2693–2710. doi:10.1002/sim.1482"
    ),
    "Lavi et al. 2012": (
        "Lavi O, Dror G, Shamir R (2012). Network-induced classification kernels for gene expression "
        "profile analysis. J Comput Biol 19:694–709. doi:10.1089/cmb.2012.0065"
    ),
    "Law et al. 2014": (
        "Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock linear model analysis tools "
        "for RNA-seq read counts. Genome Biol 15:R29. doi:10.1186/gb-2014-15-2-r29"
    ),
    "Liberzon et al. 2015": (
        "Liberzon A, Birger C, Thorvaldsdóttir H, Ghandi M, Mesirov JP, Tamayo P (2015). The Molecular Signatures "
        "Database hallmark gene set collection. Cell Syst 1:417–425. doi:10.1016/j.cels.2015.12.004"
    ),
    "Nadeau and Bengio 2003": (
        "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52:239–281. "
        "doi:10.1023/A:1024068626366"
    ),
    "Ritchie et al. 2015": (
        "Ritchie ME, Phipson B, Wu D, Hu Y, Law CW, Shi W, Smyth GK (2015). limma powers differential "
        "expression analyses for RNA-sequencing and microarray studies. Nucleic Acids Res 43:e47. "
        "doi:10.1093/nar/gkv007"
    ),
    "Robinson and Oshlack 2010": (
        "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression analysis "
        "of RNA-seq data. Genome Biol 11:R25. doi:10.1186/gb-2010-11-3-r25"
    ),
    "Smyth 2004": (
        "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression "
        "in microarray experiments. Stat Appl Genet Mol Biol 3:Article 3. doi:10.2202/1544-6115.1027"
    ),
    "Tibshirani and Efron 2002": (
        "Tibshirani R, Efron B (2002). Pre-validation and inference in microarrays. Stat Appl Genet Mol "
        "Biol 1:Article 1. doi:10.2202/1544-6115.1000"
    ),
    "Vickers and Elkin 2006": (
        "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating prediction models. "
        "Med Decis Making 26:565–574."
    ),
}


def references(paragraphs: Iterable[str]) -> list[str]:
    text = " ".join(paragraphs)
    return [reference for short, reference in _REFERENCES.items() if short in text]
