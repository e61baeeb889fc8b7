# Rebuild the built-in gene sets in nickbio/genes/data from the R package msigdbr 7.5.1.
#
#     Rscript scripts/make_gene_sets.R PATH/TO/library/msigdbr
#
# Run it from the project's root. For another version, update PATHWAYS_VERSION and the README beside the data.

package <- commandArgs(trailingOnly = TRUE)[[1]]
msigdb <- new.env()
invisible(lazyLoad(file.path(package, "R", "sysdata"), msigdb))

# MSigDB's other collections include sets that may not be passed on, such as KEGG's and BioCarta's.
sets <- subset(as.data.frame(msigdb$msigdbr_genesets), gs_cat == "H" | gs_subcat == "CP:REACTOME")
sets <- sets[order(sets$gs_name, method = "radix"), ]
members <- subset(as.data.frame(msigdb$msigdbr_geneset_genes), gs_id %in% sets$gs_id)
symbols <- with(msigdb$msigdbr_genes, human_gene_symbol[match(members$gene_id, gene_id)])
genes <- tapply(symbols, members$gs_id, function(set) paste(sort(unique(set), method = "radix"), collapse = "\t"))

# A Reactome set is described by its title. A hallmark has none, so its name is put into words.
spellings <- c(
  dn = "down", dna = "DNA", e2f = "E2F", g2m = "G2/M", il2 = "IL-2", il6 = "IL-6", jak = "JAK", stat3 = "STAT3",
  stat5 = "STAT5", kras = "KRAS", mtorc1 = "mTORC1", myc = "MYC", v1 = "V1", v2 = "V2", p53 = "p53", pi3k = "PI3K",
  akt = "AKT", mtor = "mTOR", tgf = "TGF", tnfa = "TNF alpha", nfkb = "NF-kB", uv = "UV"
)
hallmark_title <- function(name) {
  words <- strsplit(tolower(name), "_")[[1]][-1]
  is_spelled <- words %in% names(spellings)
  words[is_spelled] <- spellings[words[is_spelled]]
  if (!is_spelled[[1]]) substr(words[[1]], 1, 1) <- toupper(substr(words[[1]], 1, 1))
  paste(words, collapse = " ")
}
titles <- trimws(gsub("\\s+", " ", sets$gs_description))
is_hallmark <- sets$gs_cat == "H"
titles[is_hallmark] <- vapply(sets$gs_name[is_hallmark], hallmark_title, "")

file <- gzfile("nickbio/genes/data/gene_sets.gmt.gz", "wb", compression = 9)
writeLines(enc2utf8(paste(sets$gs_name, titles, genes[sets$gs_id], sep = "\t")), file, useBytes = TRUE)
close(file)
cat(sum(is_hallmark), "hallmarks and", sum(!is_hallmark), "Reactome pathways\n")
