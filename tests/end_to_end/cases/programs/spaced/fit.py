import argparse

p = argparse.ArgumentParser()
p.add_argument("--rate", type=float)
x = p.parse_args().rate
print("best val score=%g" % x)
