"""The PyTorch baselines of the cuda backend, in float32 with TF32 off.

usage: baselines.py inputs FOLDER IMAGES     write the inputs, some of them from an IDX file of 28 x 28 images
       baselines.py compare FOLDER           time PyTorch, and print it beside FOLDER/ours.jsonl

No loop waits for the host. Each baseline is tried at several batch sizes, with and without a CUDA graph, and its best
time counts.
"""

import functools
import gzip
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch.fft import irfft2, rfft2
from torch.nn.functional import embedding_bag, normalize

RUNS = 4  # The first warms up.


def write_inputs(folder, images):
    from scipy.ndimage import gaussian_filter
    from skimage import color, data, img_as_float, img_as_ubyte, io

    random = np.random.default_rng(0)
    photographs = [
        img_as_float(load()) for load in (data.astronaut, data.camera, data.chelsea, data.coffee, data.coins)
    ]
    photographs = [color.rgb2gray(each) if each.ndim == 3 else each for each in photographs]

    def windows(image, side, count):
        view = np.lib.stride_tricks.sliding_window_view(image.astype(np.float32), (side, side))
        return view[random.integers(view.shape[0], size=count), random.integers(view.shape[1], size=count)]

    def centred(patches):
        return patches - patches.mean((1, 2), keepdims=True)

    def unit(rows):
        return rows / np.sqrt(np.square(rows).sum(tuple(range(1, rows.ndim)), keepdims=True))

    clothes = np.frombuffer(gzip.decompress(Path(images).read_bytes()), np.uint8, offset=16).reshape(
        -1, 28, 28
    ) / np.float32(255)
    pool, spare = clothes[:-1024], clothes[-1024:]
    shifts = [(down, across) for down in range(-2, 3) for across in range(-3, 4)]
    varied = np.concatenate([np.roll(pool[:3000], shift, (1, 2)) for shift in shifts])
    varied = varied[random.permutation(len(varied))[:100_000]]
    arrays = {
        "patches": random.permutation(
            np.concatenate([centred(windows(each, 8, 200_000)) for each in photographs])
        ).reshape(-1, 64),
        "fashion": unit(varied).reshape(-1, 784),
        "fashion_atoms": unit(spare).reshape(-1, 784),
        "pictures": np.concatenate([windows(each - gaussian_filter(each, 3), 256, 8) for each in photographs]),
        "thumbnails": varied[:10_000],
        "thumbnails_atoms": unit(centred(spare[:32, 4:11, 4:11] + spare[32:64, 10:17, 10:17])),
    }
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)

    # For whole jobs: 1,500 crops to be told apart by their source, and a noisy colour picture of 4 megapixels.
    for label, each in enumerate(photographs):
        (folder / "photos" / str(label)).mkdir(parents=True)
        for number, crop in enumerate(windows(each, 224, 300)):
            io.imsave(folder / "photos" / str(label) / f"{number}.jpg", img_as_ubyte(crop), check_contrast=False)
    large = np.tile(img_as_float(data.astronaut()), (4, 4, 1))
    io.imsave(folder / "noisy.png", img_as_ubyte(np.clip(large + random.normal(0, 0.1, large.shape), 0, 1)))

    # Atoms for the patches: spherical k-means that ignores signs, as pursuit does.
    sample = normalize(torch.from_numpy(arrays["patches"][:100_000]).cuda())
    atoms = sample[sample.norm(dim=1) > 0.5][:256]
    for _ in range(10):
        correlations = sample @ atoms.T
        nearest = correlations.abs().argmax(1, keepdim=True)
        atoms = normalize(
            atoms + (torch.zeros_like(correlations).scatter_(1, nearest, correlations.gather(1, nearest)).T @ sample)
        )
    np.save(folder / "patches_atoms.npy", atoms.cpu().numpy())
    np.save(folder / "pictures_atoms.npy", atoms[:64].reshape(64, 8, 8).cpu().numpy())


def grow_by_solving(factor, amounts, overlaps, target, step):
    """Adds a row to the Cholesky factor L of the chosen atoms, and returns their coefficients by triangular solves."""
    row = torch.linalg.solve_triangular(factor[:, :step, :step], overlaps[..., None], upper=False)[..., 0]
    pivot = (1 - row.square().sum(1)).clamp_min_(1e-6).sqrt_()
    factor[:, step, :step], factor[:, step, step] = row, pivot
    amounts[:, step] = (target - (row * amounts[:, :step]).sum(1)) / pivot
    return torch.linalg.solve_triangular(
        factor[:, : step + 1, : step + 1].mT, amounts[:, : step + 1, None], upper=True
    )[..., 0]


def grow_inverse(inverse, coefficients, overlaps, target, step):
    """The same by way of the inverse of L, which needs only products."""
    known = inverse[:, :step, :step]
    row = (known * overlaps[:, None]).sum(2)
    scale = (1 - row.square().sum(1, keepdim=True)).clamp_min_(1e-6).rsqrt_()
    inverse[:, step, :step], inverse[:, step, step] = (known * row[..., None]).sum(1) * -scale, scale[:, 0]
    amount = (target[:, None] - (overlaps * coefficients[:, :step]).sum(1, keepdim=True)) * scale
    return coefficients[:, : step + 1].addcmul_(inverse[:, step, : step + 1], amount)


def pursuit(atoms, sparsity, grow):
    gram = atoms @ atoms.T

    def code(signals):
        first = correlations = signals @ atoms.T
        chosen = first.new_zeros(len(first), sparsity, dtype=torch.long)
        matrix, vector = first.new_zeros(len(first), sparsity, sparsity), first.new_zeros(len(first), sparsity)
        for step in range(sparsity):
            magnitudes = correlations.abs_() if step else first.abs()
            best = magnitudes.argmax(1, keepdim=True)
            chosen[:, step : step + 1] = best
            coefficients = grow(
                matrix, vector, gram[best, chosen[:, :step]], first.gather(1, best)[:, 0], step
            ).contiguous()
            if step + 1 < sparsity:
                correlations = embedding_bag(
                    chosen[:, : step + 1], gram, mode="sum", per_sample_weights=coefficients
                ).sub_(first)
        return chosen.int(), coefficients

    return code


def arm(atoms, penalty, iterations):
    step = 1 / float(torch.linalg.matrix_norm(atoms.double(), 2)) ** 2
    encoder, lateral = (step * atoms.T).contiguous(), torch.eye(len(atoms), device="cuda") - step * atoms @ atoms.T
    bias = atoms.new_full((len(atoms),), -step * penalty)

    def code(signals):
        drive = torch.addmm(bias, signals, encoder)
        codes = drive.relu()
        for _ in range(iterations):
            codes = torch.addmm(drive, codes, lateral).relu_()
        return (codes,)

    return code


def convolutional(filters, size, penalty, rho, steps):
    """Non-negative ADMM by Sherman and Morrison's formula, with the codes plus the multipliers in one array."""
    spectra = rfft2(filters, size)
    solve = (spectra.conj() / (rho + spectra.abs().square().sum(0)) / (size[0] * size[1])).resolve_conj()
    back = functools.partial(irfft2, s=size, norm="forward")  # The scale is in `solve`, which spares a pass.

    def code(images):
        signal = rfft2(images)[:, None]
        state = back(solve * signal)
        for _ in range(steps - 1):
            codes = (state - penalty / rho).relu_()
            error = signal - rfft2(state.lerp_(codes, 2.0)).mul_(spectra).sum(1, keepdim=True)
            state = codes.add_(back(solve * error))
        return (state.sub_(penalty / rho).relu_(),)

    return code


def best_seconds(job):
    times = []
    for _ in range(RUNS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        job()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def fastest(coders, signals, batches):
    """The best resident time, with the coder, the batch size and whether a graph gave it."""
    trials = []
    for coder in coders:
        for batch in batches:

            def job(coder=coder, batch=batch):
                return [coder(part) for part in signals.split(batch)]

            trials.append((best_seconds(job), coder, batch, False))
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                job()
            trials.append((best_seconds(graph.replay), coder, batch, True))
            del graph
            print(f"  batch {batch}: {trials[-2][0]:.4f} s, {trials[-1][0]:.4f} s as a graph", file=sys.stderr)
    return min(trials, key=lambda trial: trial[0])


def rmse(signals, atoms, codes):
    return (signals - codes @ atoms).square().mean().sqrt()


def objective(penalty, images, filters, codes):
    size = images.shape[1:]
    error = irfft2((rfft2(codes) * rfft2(filters, size)).sum(1), size) - images
    return 0.5 * error.square().sum() + penalty * codes.sum()


def workload(name, signals, atoms):
    """The coders to try, their batch sizes, and the measure of quality."""
    if name.startswith("omp"):
        sparsity, batches = (8, [25_000, 125_000, 1_000_000]) if name == "omp-small" else (30, [5000, 25_000, 100_000])
        return [pursuit(atoms, sparsity, grow) for grow in (grow_by_solving, grow_inverse)], batches, rmse
    if name == "arm-dense":
        return [arm(atoms, 0.1, 3)], [5000, 25_000, 100_000], rmse
    penalty, rho, steps, batches = (
        (0.05, 3.5, 50, [1, 8, 40]) if name == "conv-large" else (0.1, 6.0, 10, [125, 1000, 10_000])
    )
    return (
        [convolutional(atoms, signals.shape[1:], penalty, rho, steps)],
        batches,
        functools.partial(objective, penalty),
    )


def with_transfers(coder, host, batch):
    return [[each.cpu() for each in coder(part.cuda())] for part in host.split(batch)]


def compare(folder):
    inputs = {
        "omp-small": "patches",
        "omp-large": "fashion",
        "arm-dense": "fashion",
        "conv-large": "pictures",
        "conv-small": "thumbnails",
    }
    table = [
        "| Workload | Signals | PyTorch, ms | Its batch | Ours, ms | Ratio |"
        " With transfers: PyTorch, ms | Ours, ms | Quality: PyTorch | Ours |",
        "|---" * 10 + "|",
    ]
    for line in (folder / "ours.jsonl").read_text().splitlines():
        ours = json.loads(line)
        name = ours["workload"]
        print(name, file=sys.stderr)
        host = torch.from_numpy(np.load(folder / f"{inputs[name]}.npy"))
        signals, atoms = host.cuda(), torch.from_numpy(np.load(folder / f"{inputs[name]}_atoms.npy")).cuda()
        coders, batches, measure = workload(name, signals, atoms)
        seconds, coder, batch, graphed = fastest(coders, signals, batches)
        transferred = best_seconds(functools.partial(with_transfers, coder, host, batch))

        our_codes = torch.from_numpy(np.load(folder / f"{name}_codes.npy")).cuda()
        scored = signals[: len(our_codes)]
        *chosen, codes = coder(scored)
        if chosen:
            codes = torch.zeros_like(our_codes).scatter_add_(1, chosen[0].long(), codes)
        if name.startswith("conv"):
            our_codes = our_codes.reshape(*scored.shape, len(atoms)).permute(0, 3, 1, 2)
        qualities = [f"{measure(scored.double(), atoms.double(), each.double()):.6g}" for each in (codes, our_codes)]
        cells = [
            name,
            f"{len(host):,}",
            f"{1e3 * seconds:.1f}",
            f"{batch:,}" + ", graph" * graphed,
            f"{1e3 * ours['resident']:.1f}",
            f"{seconds / ours['resident']:.2f}",
            f"{1e3 * transferred:.0f}",
            f"{1e3 * ours['transferred']:.0f}",
            *qualities,
        ]
        table.append("| " + " | ".join(cells) + " |")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n", *table, sep="\n")


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    torch.set_float32_matmul_precision("highest")
    match sys.argv[1:]:
        case ["inputs", folder, images]:
            write_inputs(Path(folder), images)
        case ["compare", folder]:
            compare(Path(folder))
        case _:
            sys.exit(__doc__)
