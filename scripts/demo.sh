#!/usr/bin/env bash
# Forecasts a day of Seattle's temperatures (NOAA, public domain), which vega_datasets ships.
#
# usage: demo.sh BUILD_DIRECTORY
set -euo pipefail

demo=$1/demo
mkdir -p "$demo"
cp "$TRAWL_ENV"/lib/python3.??/site-packages/vega_datasets/_data/seattle-temps.csv "$demo"
"$1/bin/trawl" run "$demo/seattle-temps.csv" --target temp --horizon 24 --state "$demo/.trawl"
echo
echo "For every trial: $1/bin/trawl results --state $demo/.trawl --format csv"
