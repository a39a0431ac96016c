"""Times kgauge's cases in PyTorch, by kgauge's method, and writes kgauge's result format.

    kgauge bench --group tensara --list --json > cases.json
    kgauge try --op matmul --list --json > more.json
    python3 bench/peers/torch_peer.py cases.json more.json -o torch.json
"""

import argparse
import datetime
import json
import math
import os
import statistics
import sys
import time

import torch
import torch._dynamo
import torch._inductor.config
import torch.multiprocessing

from torch_forms import forms_of

# These four match the harness.
CACHE_SWEEP_BYTES = 256 * 2**20
MOST_SETS = 256
SAMPLE_NS = 2e6
SAMPLES = 30

WARM_UP_SECONDS = 0.04
FIRST_WARM_UP_SECONDS = 0.4

DTYPES = {
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f64": torch.float64,
    "i64": torch.int64,
    "i32": torch.int32,
    "i8": torch.int8,
    "u8": torch.uint8,
    "bool": torch.bool,
}

# Absolute plus relative. PyTorch does not promise kgauge's relative accuracy in the tails.
TOLERANCES = {"f32": 1e-4, "f64": 1e-9, "f16": 2**-9, "bf16": 2**-6}
GEMM_TOLERANCE = 1e-3
# TF32 rounds its inputs to 10 bits, and cannot meet the GEMM's tolerance.
TF32_TOLERANCE = 0.1


def make_input(spec):
    """A tensor with the case's layout and distribution of values."""
    shape = spec["shape"]
    strides = spec.get("strides") or [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    length = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides))
    fill = spec["fill"] if isinstance(spec.get("fill"), dict) else {"range": [-1, 1]}
    values = torch.empty(length, device="cuda").uniform_(*fill["range"])
    if step := fill.get("step"):
        values = (values / step).floor() * step
    if zeros := fill.get("zeros"):
        values[torch.rand_like(values) < zeros] = 0
    return values.to(DTYPES[spec["dtype"]]).as_strided(shape, strides)


def make_inputs(case):
    return [make_input(spec) for spec in case["inputs"].values()]


def as_tuple(outputs):
    return outputs if isinstance(outputs, tuple) else (outputs,)


def build(case, form):
    """The form as a callable, compiled for this case alone if it asks for that."""
    torch.backends.cuda.matmul.allow_tf32 = form.tf32
    function = torch.compile(form.function, dynamic=False) if form.compiled else form.function
    function(*make_inputs(case))
    return function


def fault_of(case, form, function):
    """What is wrong with the form's outputs beside the same formula in float64, if anything."""
    inputs = make_inputs(case)
    wanted = form.function(*(x.double() if x.is_floating_point() else x for x in inputs))
    tolerance = TOLERANCES.get(case["dtype"], 0)
    if case["operation"] == "mhc-gemm":
        tolerance = TF32_TOLERANCE if form.tf32 else GEMM_TOLERANCE
    elif form.tf32:
        tolerance = max(tolerance, TOLERANCES["f16"])
    for name, got, want in zip(case["outputs"], as_tuple(function(*inputs)), as_tuple(wanted)):
        # The error of a sum follows the size of the answers, which a softmax's make tiny.
        scale = 4 * want.abs().mean().item() if case["family"] == "layers" else 1
        wrong = ~torch.isclose(got.double(), want.double(), rtol=tolerance, atol=tolerance * scale)
        if wrong.any():
            return f"{name}: {wrong.sum().item()} of {wrong.numel()} elements are wrong"
    return None


def capture(function, sets, launches):
    """A CUDA graph of launches. Keeping each set's latest output makes the outputs rotate too."""
    graph = torch.cuda.CUDAGraph()
    outputs = [None] * len(sets)
    with torch.cuda.graph(graph):
        for launch in range(launches):
            outputs[launch % len(sets)] = function(*sets[launch % len(sets)])
    return graph


def sample(graph, launches, count, evict):
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(count)]
    for start, end in events:
        evict()
        start.record()
        graph.replay()
        end.record()
    torch.cuda.synchronize()
    return [round(start.elapsed_time(end) * 1e6 / launches, 1) for start, end in events]


def measure(case, function, warm_up_seconds):
    needed = math.ceil(CACHE_SWEEP_BYTES / case["bytes"]) + 1
    sets = [make_inputs(case) for _ in range(min(needed, MOST_SETS))]
    too_small_to_rotate = needed > len(sets)
    sweep = torch.empty(2, CACHE_SWEEP_BYTES // 2, dtype=torch.uint8, device="cuda")
    evict = (lambda: sweep[1].copy_(sweep[0])) if too_small_to_rotate else (lambda: None)

    launches = len(sets)
    graph = capture(function, sets, launches)
    rounds = math.ceil(SAMPLE_NS / launches / min(sample(graph, launches, 3, evict)))
    if rounds > 1 and not too_small_to_rotate:
        launches *= rounds
        graph = capture(function, sets, launches)
    deadline = time.perf_counter() + warm_up_seconds
    while time.perf_counter() < deadline:
        sample(graph, launches, 4, evict)

    # The first replay starts on an idle GPU, and so includes the host's launch latency.
    samples = sample(graph, launches, SAMPLES + 1, evict)[1:]
    median = statistics.median(samples)
    return {
        "bytes": case["bytes"],
        "flops": case["flops"],
        "medianNs": median,
        "minNs": min(samples),
        "samplesNs": samples,
        "noise": 1.4826 * statistics.median(abs(each - median) for each in samples) / median,
        "launchesPerSample": launches,
        "timer": "gpu",
        "cache": "cold",
    }


def evaluate(case, form, function, warm_up_seconds):
    torch.backends.cuda.matmul.allow_tf32 = form.tf32
    result = {"id": f"{case['id']}/{form.variant}", "group": case.get("group", "")}
    if fault := fault_of(case, form, function):
        return {**result, "status": "fail", "reason": fault}
    kernel = "torch.compile" if form.compiled else "eager"
    timing = measure(case, function, warm_up_seconds)
    return {**result, "status": "pass", "kernel": kernel, **timing}


def work(cases, seed, all_built, gpu_lock):
    """Compiles beside the other workers, then times with the GPU to itself."""
    torch.manual_seed(seed)
    torch._dynamo.config.recompile_limit = torch._dynamo.config.accumulated_recompile_limit = 4096
    torch._inductor.config.compile_threads = 1
    try:
        built = []
        for case in cases:
            for form in forms_of(case["operation"], case.get("options", {})):
                if form.tf32 and case["family"] == "layers" and case["dtype"] != "f32":
                    continue
                built.append((case, form, build(case, form)))
            torch.cuda.empty_cache()
    finally:
        all_built.wait()
    results = []
    with gpu_lock:
        for case, form, function in built:
            warm_up_seconds = WARM_UP_SECONDS if results else FIRST_WARM_UP_SECONDS
            results.append(evaluate(case, form, function, warm_up_seconds))
            print(results[-1]["id"], results[-1].get("medianNs", "failed"), file=sys.stderr)
        torch.cuda.empty_cache()
    return results, torch.cuda.get_device_name()


def fastest_of_each(results):
    best = {}
    for result in sorted(results, key=lambda result: result.get("medianNs", math.inf)):
        best.setdefault(result["id"], result)
    return sorted(best.values(), key=lambda result: result["id"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="+", help="files from: kgauge bench --list --json")
    parser.add_argument("-o", "--output", required=True, help="where to save the results")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, default=min(os.cpu_count(), 16), help="compilers")
    flags = parser.parse_args()
    if not torch.cuda.is_available():
        parser.exit(3, "error: PyTorch finds no CUDA device\n")
    cases = []
    for path in flags.cases:
        with open(path, "rb") as file:
            cases += json.load(file)["cases"]
    # PyTorch has no product with GGML's blocks.
    cases = [it for it in cases if it["operation"] != "matmul" or it["inputs"]["b"]["dtype"] != "u8"]

    # Dealing them out in this order spreads the slow compiles evenly.
    cases.sort(key=lambda case: case["operation"])
    workers = min(flags.workers, len(cases))
    context = torch.multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(workers) as pool:
        shared = (flags.seed, manager.Barrier(workers), manager.Lock())
        shares = [(cases[worker::workers], *shared) for worker in range(workers)]
        outcomes = pool.starmap(work, shares, chunksize=1)

    results = fastest_of_each(result for results, _ in outcomes for result in results)
    document = {
        "schema": 1,
        "command": "torch",
        "created": datetime.datetime.now(datetime.timezone.utc).isoformat(),
        "device": {"name": outcomes[0][1], "software": False},
        "version": torch.__version__,
        "seed": flags.seed,
        "results": results,
    }
    with open(f"{flags.output}.tmp", "w") as file:
        json.dump(document, file)
    os.replace(f"{flags.output}.tmp", flags.output)
    sys.exit(any(result["status"] == "fail" for result in results))


if __name__ == "__main__":
    main()
