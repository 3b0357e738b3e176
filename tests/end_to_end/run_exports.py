"""Runs exported models with the manual's own lines. It needs PyTorch and ONNX Runtime.

Standard input is a JSON list of {"folder", "lines", "given", "wanted"}: the lines are run with the
names that are given, and the output lists the array that each leaves under the name that is wanted.
"""

import contextlib
import json
import sys

arrays = []
for job in json.load(sys.stdin):
    with contextlib.chdir(job["folder"]):
        names = job["given"]
        exec(job["lines"], names)
        arrays.append(names[job["wanted"]].tolist())
json.dump(arrays, sys.stdout)
