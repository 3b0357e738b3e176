#!/bin/sh
# A run finds this first on its PATH under names such as `python`, if its code sets PYTHONPATH. It
# puts the bridge back on that path, and starts the real command of its name.
here=${0%/*}
case ":$PYTHONPATH:" in
  *":${here%/*}:"*) ;;
  *) export PYTHONPATH="${here%/*}${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
rest=":$PATH:"
case $rest in
  *":$here:"*) rest="${rest%%":$here:"*}:${rest#*":$here:"}" ;;
esac
rest=${rest#:}
PATH=${rest%:}
exec "${0##*/}" "$@"
