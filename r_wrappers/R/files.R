#' Read expression and sample tables
#'
#' The files are CSV, TSV or `.xlsx`, compressed or not; expression may also be `.h5ad`. Ids stay text, and values are
#' not transformed. `nick_join_samples()` adds the columns of a sample table to data, matching by sample id.
#'
#' @inheritParams nick_arguments
#' @param path The file.
#' @param samples A sample table: a file or a data frame.
#' @param orientation `"genes_in_rows"` or `"samples_in_rows"`, where the file leaves doubt.
#' @return `nick_read_expression()`: a [nick_data]. `nick_read_samples()`: a data frame. `nick_join_samples()`: a
#'   container of the same Bioconductor class as `x`, or else a [nick_data].
#' @examplesIf nick_available()
#' expression <- tempfile(fileext = ".csv")
#' samples <- tempfile(fileext = ".csv")
#' write.csv(rbind(TP53 = c(s1 = 5.1, s2 = 5.3), MYC = c(7.2, 6.9)), expression)
#' write.csv(data.frame(sample = c("s2", "s1"), relapse = c("yes", "no")), samples, row.names = FALSE)
#' nick_join_samples(nick_read_expression(expression), nick_read_samples(samples))$samples
#' @export
nick_read_expression <- function(path, samples = NULL, orientation = NULL, ...) forward("io.read_expression")

#' @rdname nick_read_expression
#' @export
nick_read_samples <- function(path) forward("io.read_samples")

#' @rdname nick_read_expression
#' @export
nick_join_samples <- function(x, samples) like(forward("io.join_samples"), x)

#' Read GEO series
#'
#' `nick_read_geo()` reads a series matrix, family SOFT file or DataSet, with the values as stored and a typed column
#' for each sample characteristic. `nick_geo()` first downloads it, once.
#'
#' @inheritParams nick_arguments
#' @param path The file, compressed or not.
#' @param accession Such as `"GSE2034"`.
#' @param platform An accession such as `"GPL96"`, which a series on several platforms needs; or a platform file.
#' @param counts For a sequencing series, a table of counts.
#' @return A [nick_data].
#' @examplesIf nick_available()
#' path <- tempfile(fileext = ".txt")
#' writeLines(c(
#'   "!Series_geo_accession\tGSE1", "!Sample_geo_accession\tGSM1\tGSM2",
#'   "!Sample_characteristics_ch1\tage: 61\tage: 47",
#'   "!series_matrix_table_begin", "ID_REF\tGSM1\tGSM2", "p1\t7.5\t8.1", "!series_matrix_table_end"
#' ), path)
#' nick_read_geo(path)$samples
#' @export
nick_read_geo <- function(path, platform = NULL, counts = NULL, ...) forward("io.read_geo")

#' @rdname nick_read_geo
#' @export
nick_geo <- function(accession, platform = NULL, counts = NULL, ...) forward("datasets.geo")

#' Read tables of probes and gene ids
#'
#' `nick_read_platform()` reads a GEO platform table, or a plain one with the probes first, for
#' [nick_collapse_probes()]. `nick_platform_file()` downloads such a table, once. `nick_read_gene_table()` and
#' `nick_read_string_names()` read a table of ids, or STRING's info or aliases file, for [nick_translate_genes()].
#'
#' @param path The file.
#' @param accession Such as `"GPL96"`.
#' @return A data frame of text; from `nick_platform_file()`, a path.
#' @examplesIf nick_available()
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("ID,Gene Symbol", "1_at,TP53", "2_at,HBA1 /// HBA2"), path)
#' nick_read_platform(path)
#' @export
nick_read_platform <- function(path) forward("io.read_platform")

#' @rdname nick_read_platform
#' @export
nick_platform_file <- function(accession) forward("datasets.platform_file")

#' @rdname nick_read_platform
#' @export
nick_read_gene_table <- function(path) forward("io.read_gene_table")

#' @rdname nick_read_platform
#' @export
nick_read_string_names <- function(path) forward("io.read_string_names")

#' Read and write networks
#'
#' `nick_read_network()` reads an edge list, STRING, BioGRID, PSI-MITAB, SIF or GraphML, told apart by content.
#' `nick_write_network()` writes GraphML, for Cytoscape. `nick_string()`, `nick_biogrid()` and `nick_intact()`
#' download a database, once.
#'
#' @inheritParams nick_arguments
#' @param path The file.
#' @param min_score Keep the edges that score at least this; for STRING, 700 by default.
#' @param weighted Use the scores as edge weights.
#' @param organism A name or an NCBI taxon id; for downloads, human by default.
#' @param ids The gene ids to take: `"symbol"`, `"entrez"`, `"ensembl"` or `"uniprot"`.
#' @param attributes A data frame of values for the nodes, with gene ids as row names.
#' @return A list of class `nick_network`, with `edges` and `genes`; [nick_convert()] makes an igraph of it.
#'   `nick_write_network()` returns nothing.
#' @examplesIf nick_available()
#' path <- tempfile(fileext = ".graphml")
#' nick_write_network(data.frame(from = "TP53", to = c("MDM2", "ATM")), path)
#' as.data.frame(nick_read_network(path))
#' @export
nick_read_network <- function(path, min_score = NULL, weighted = NULL, organism = NULL, ids = NULL, ...) {
  forward("io.read_network")
}

#' @rdname nick_read_network
#' @export
nick_write_network <- function(network, path, attributes = NULL) invisible(forward("io.write_network"))

#' @rdname nick_read_network
#' @export
nick_string <- function(organism = NULL, min_score = NULL, weighted = NULL, ids = NULL, ...) forward("datasets.string")

#' @rdname nick_read_network
#' @export
nick_biogrid <- function(organism = NULL, ids = NULL, ...) forward("datasets.biogrid")

#' @rdname nick_read_network
#' @export
nick_intact <- function(organism = NULL, min_score = NULL, ids = NULL, ...) forward("datasets.intact")

#' Gene sets, and the network of genes that share them
#'
#' @param path A GMT file.
#' @param gene_sets A named list of gene ids.
#' @param max_size Larger sets are ignored.
#' @param min_similarity Edges with a lower Jaccard similarity are dropped.
#' @return A named list; or a network, as from [nick_read_network()].
#' @examplesIf nick_available()
#' path <- tempfile(fileext = ".gmt")
#' writeLines(c("repair\tna\tATM\tTP53", "apoptosis\tna\tBAX\tTP53"), path)
#' as.data.frame(nick_gene_set_network(nick_read_gene_sets(path)))
#' @export
nick_read_gene_sets <- function(path) forward("io.read_gene_sets")

#' @rdname nick_read_gene_sets
#' @export
nick_gene_set_network <- function(gene_sets, max_size = NULL, min_similarity = NULL) forward("io.gene_set_network")

#' Write a table that is safe to open in a spreadsheet
#'
#' Text that could act as a formula gets a leading apostrophe.
#'
#' @param frame A data frame.
#' @param path The CSV file to write.
#' @param index Whether to write the row names; by default, if there are any.
#' @return Nothing.
#' @examplesIf nick_available()
#' nick_write_table(data.frame(gene = "=1+1", weight = -0.5), tempfile(fileext = ".csv"))
#' @export
nick_write_table <- function(frame, path, index = NULL) invisible(forward("io.write_table"))

#' Example data
#'
#' `nick_example()` is the breast cancer cohort of Bild et al. (2006), GEO series GSE3143, with `event`, `time` and a
#' network. `nick_example_network()` is that network in full, STRING 12.0 at a score of at least 800 (CC BY 4.0),
#' which is used when no other is given. `nick_simulate()` makes
#' a cohort whose `outcome` shifts whole modules of its network. None needs the internet.
#'
#' @inheritParams nick_arguments
#' @param n_samples,n_genes The size of the cohort.
#' @param n_modules How many modules of 20 genes carry signal.
#' @param effect The difference between the classes in their genes, in standard deviations.
#' @return A [nick_data]; from `nick_example_network()`, a network.
#' @examplesIf nick_available()
#' nick_example()
#' nick_simulate(n_samples = 60, n_genes = 200)
#' @export
nick_example <- function() forward("datasets.example")

#' @rdname nick_example
#' @export
nick_example_network <- function() forward("datasets.example_network")

#' @rdname nick_example
#' @export
nick_simulate <- function(n_samples = NULL, n_genes = NULL, n_modules = NULL, effect = NULL, rng = NULL) {
  forward("datasets.simulate")
}

#' What TCGA knows of each gene and survival
#'
#' A source for `borrow` in [nick_analyze()], from OncoLnc's Cox models of 21 cancers (Anaya 2016), which are
#' downloaded once. `borrow = "tcga"` and `borrow = "tcga:BRCA"` are short for it.
#'
#' @param cancer TCGA's code for your cancer, such as `"BRCA"`, which then counts as much as all cancers together.
#' @param folder Where your own copies of the 21 files are, named as `BRCA.txt`.
#' @return A data frame of `gene` (an Entrez id), `pooled_z` and, if you name a cancer, `cancer_z` and `cancer`.
#'   Above 0, more of the gene goes with earlier death.
#' @examplesIf nick_available()
#' nick_manifests("prior")
#' \dontrun{
#' nick_analyze(nick_example(), "event", time = "time", borrow = nick_tcga_prior("BRCA"))
#' }
#' @export
nick_tcga_prior <- function(cancer = NULL, folder = NULL) forward("datasets.tcga_prior")

#' The cohorts of the NICK paper
#'
#' `nick_manifests()` lists the known data sets. `nick_cohort()` loads one with its `outcome`, downloading it once; if
#' it is not in GEO, the error says where to get it. `nick_cache_dir()` is where downloads are kept.
#'
#' @inheritParams nick_arguments
#' @param name A row name of `nick_manifests()`.
#' @param samples A sample table to join: a file or a data frame.
#' @param folder Where your own copy of the cohort is.
#' @param kind `"cohort"`, `"network"` or `"prior"`; by default all.
#' @return A [nick_data], a data frame and a path.
#' @examplesIf nick_available()
#' rownames(nick_manifests("cohort"))
#' nick_cache_dir()
#' @export
nick_cohort <- function(name, samples = NULL, folder = NULL, ...) forward("datasets.cohort")

#' @rdname nick_cohort
#' @export
nick_manifests <- function(kind = NULL) forward("datasets.manifests")

#' @rdname nick_cohort
#' @export
nick_cache_dir <- function() forward("datasets.cache_dir")
