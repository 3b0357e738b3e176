trawl_library(trawl_project
  SOURCES changes.cc ignore_rules.cc mentions.cc project.cc roles.cc secrets.cc
  PUBLIC trawl_os
  PRIVATE C::git2)
