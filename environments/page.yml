# npm, which fetches the plotting library of the page that `trawl` embeds, and the bundler of its modules.
channels: [conda-forge, nodefaults]
dependencies:
  - esbuild=0.28
  - nodejs=24
