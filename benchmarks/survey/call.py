"""Runs one job in a process of its own, and prints its seconds without the imports: MODULE FUNCTION [METHOD]"""

import sys
import time
import warnings
from importlib import import_module

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job = getattr(import_module(f"survey.{sys.argv[1]}"), sys.argv[2])
    start = time.perf_counter()
    job(*sys.argv[3:])
    print(time.perf_counter() - start)
