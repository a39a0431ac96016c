"""Prints Nsight Compute's counts for the kernels of twins.cu, as JSON. It needs an NVIDIA GPU.

    nvcc -arch=native -o /tmp/twins bench/peers/twins/twins.cu
    python3 bench/peers/twins/count.py /tmp/twins > tests/fixtures/twin_counts.json
"""

import csv
import json
import subprocess
import sys

METRICS = {
    "sectors": "memory_l2_theoretical_sectors_global",
    "idealSectors": "memory_l2_theoretical_sectors_global_ideal",
    "wavefronts": "memory_l1_wavefronts_shared",
    "idealWavefronts": "memory_l1_wavefronts_shared_ideal",
}
DEVICE = "device__attribute_display_name"

command = ["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--print-units", "base"]
command += ["--print-metric-instances", "none", "--metrics", ",".join(METRICS.values())]
output = subprocess.run([*command, sys.argv[1]], check=True, stdout=subprocess.PIPE, text=True)
# The first row under the headings has the units.
rows = list(csv.DictReader(it for it in output.stdout.splitlines() if it.startswith('"')))[1:]
kernels = {
    row["Kernel Name"]: {
        "grid": [int(size) for size in row["Grid Size"].strip("()").split(",")],
        **{name: int(row[metric].replace(",", "")) for name, metric in METRICS.items()},
    }
    for row in rows
}
print(json.dumps({"device": rows[0].get(DEVICE), "kernels": kernels}))
