"""Each kgauge operation as PyTorch computes it, in the forms that are worth timing."""

from dataclasses import dataclass
from typing import Callable

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right

ATTENTION_BACKENDS = [SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION]
ATTENTION_FALLBACKS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass(frozen=True)
class Form:
    """One way to compute a case. Of several with one variant name, the fastest is reported."""

    variant: str
    function: Callable
    compiled: bool = False
    tf32: bool = False


def widen(tensor):
    """16-bit streams are computed in f32. The float64 of a check stays as it is."""
    return tensor if tensor.dtype == torch.float64 else tensor.float()


def elementwise(operation, options):
    if operation in ("eq", "ne", "lt", "le", "gt", "ge"):
        return lambda a, b: getattr(torch, operation)(a, b)
    return {
        "copy": lambda x: x.clone(),
        "relu": lambda x: F.relu(x),
        "leaky-relu": lambda x: F.leaky_relu(x, options["slope"]),
        "elu": lambda x: F.elu(x, options["alpha"]),
        "sigmoid": lambda x: torch.sigmoid(x),
        "silu": lambda x: F.silu(x),
        "gelu": lambda x: F.gelu(x, approximate="tanh"),
        "gelu-erf": lambda x: F.gelu(x),
    }.get(operation)


def gemm(options, transposed):
    def function(x, phi):
        sums = (phi.T @ widen(x).T).T if transposed else widen(x) @ phi
        if options["epilogue"] == "none":
            return sums
        n = round((phi.shape[1] + 1) ** 0.5) - 1
        gains = [alpha / options["r"] for alpha in options["alpha"]]
        parts = [sums[:, :n].sigmoid(), 2 * sums[:, n : 2 * n].sigmoid(), sums[:, 2 * n :]]
        return torch.cat([gain * part for gain, part in zip(gains, parts)], 1) + options["bias"]

    return function


def normalised_projection(x, fn, options):
    flat = widen(x).flatten(-2)
    mean_square = flat.square().mean(-1, keepdim=True)
    return F.linear(flat, fn) * torch.rsqrt(mean_square + options["normEps"])


def mix(x, logits, options):
    gates = logits.sigmoid() + options["eps"]
    return (gates.unsqueeze(-1) * widen(x)).sum(-2).to(x.dtype)


def head(options, x, fn, base, scale):
    return mix(x, normalised_projection(x, fn, options) * scale[0] + base, options)


def gates_of(options, x, fn, base, scale):
    """The logits of pre, then post and comb."""
    n, eps = x.shape[-2], options["eps"]
    z = normalised_projection(x, fn, options)
    gates = 2 * (z[..., n : 2 * n] * scale[1] + base[n : 2 * n]).sigmoid()
    comb = (z[..., 2 * n :] * scale[2] + base[2 * n :]).unflatten(-1, (n, n)).softmax(-1) + eps
    comb = comb / (comb.sum(-2, keepdim=True) + eps)
    for _ in range(options["iterations"] - 1):
        comb = comb / (comb.sum(-1, keepdim=True) + eps)
        comb = comb / (comb.sum(-2, keepdim=True) + eps)
    return z[..., :n] * scale[0] + base[:n], gates, comb


def pre(options, x, fn, base, scale):
    logits, gates, comb = gates_of(options, x, fn, base, scale)
    return mix(x, logits, options), gates, comb


def pre_delayed(options, x, fn, base, scale, earlier, gain):
    logits, gates, comb = gates_of(options, x, fn, base, scale)
    blend = (earlier.unsqueeze(-1) * widen(x)).sum(-2)
    y = gain * blend * torch.rsqrt(blend.square().mean(-1, keepdim=True) + options["normEps"])
    return y.to(x.dtype), logits.sigmoid() + options["eps"], gates, comb


def post(x, f, gates, comb):
    """A broadcast multiply and sum compiles to one kernel; bmm is three times slower."""
    mixed = (comb.unsqueeze(-1) * widen(x).unsqueeze(-2)).sum(-3)
    return (gates.unsqueeze(-1) * widen(f).unsqueeze(-2) + mixed).to(x.dtype)


def post_then(step, options, x, f, gates, comb, *rest):
    streams = post(x, f, gates, comb)
    return (streams, *step(options, streams, *rest))


def attention(options, backend):
    def function(q, k, v):
        queries, keys = q.shape[1], k.shape[1]
        mask = {"is_causal": options["causal"]}
        if options["causalEnd"]:
            mask = {"attn_mask": causal_lower_right(queries, keys)}
        if q.shape[0] != k.shape[0]:
            mask["enable_gqa"] = True
        # A kernel that cannot take the case leaves it to the next. They need a batch dimension.
        with sdpa_kernel([backend, *ATTENTION_FALLBACKS], set_priority=True):
            return F.scaled_dot_product_attention(q[None], k[None], v[None], **mask)[0]

    return function


def layer_forms(operation, options):
    if operation == "matmul":
        product = F.linear if options["transposeB"] else torch.matmul
        return [Form("torch", product), Form("torch-tf32", product, tf32=True)]
    if operation == "attention":
        return [Form("torch", attention(options, backend)) for backend in ATTENTION_BACKENDS]
    formula = {
        "softmax": lambda x: x.softmax(-1),
        "sum": lambda x: x.sum(-1),
        "cumsum": lambda x: widen(x).cumsum(-1).to(x.dtype),
        "rms-norm": lambda x, weight: F.rms_norm(x, weight.shape, weight, options["eps"]),
        "layer-norm": lambda x, weight, bias: F.layer_norm(
            x, weight.shape, weight, bias, options["eps"]
        ),
    }.get(operation)
    return [Form("torch", formula, compiled) for compiled in (False, True)] if formula else []


def forms_of(operation, options):
    """The forms of an operation. Each takes the case's inputs in their declared order."""
    if formula := elementwise(operation, options):
        # Left alone, a transposed input gives a transposed output: less work than the case asks.
        def function(*inputs):
            return formula(*inputs).contiguous()

        return [Form("torch", function), Form("torch-compiled", function, compiled=True)]
    if operation == "mhc-gemm":
        compiled = options["epilogue"] != "none"
        return [
            Form(variant, gemm(options, transposed), compiled, tf32=variant == "torch-tf32")
            for variant in ("torch", "torch-tf32")
            for transposed in (False, True)
        ]
    layer = {
        "mhc-pre": lambda *inputs: pre(options, *inputs),
        "mhc-head": lambda *inputs: head(options, *inputs),
        "mhc-post": post,
        "mhc-post-pre": lambda *inputs: post_then(pre, options, *inputs),
        "mhc-pre-delayed": lambda *inputs: pre_delayed(options, *inputs),
        "mhc-post-pre-delayed": lambda *inputs: post_then(pre_delayed, options, *inputs),
    }
    if operation in layer:
        return [Form("torch", layer[operation], compiled=True)]
    return layer_forms(operation, options)
