kfcheck_library(kfcheck_corpus . kfcheck_scenario)
file(GLOB_RECURSE scenarios CONFIGURE_DEPENDS *.toml)
kfcheck_embed(kfcheck_corpus corpus/corpus.h corpusFiles ${scenarios})
