"""The certified training of certified.cpp, in PyTorch.

usage: certified.py [EPOCHS]
"""

import gzip
import sys
import time

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 0.1


def load(part: str) -> tuple[Tensor, Tensor]:
    def read(kind: str, header: int) -> Tensor:
        with gzip.open(f"/usr/share/datasets/fashion-mnist/{part}-{kind}-ubyte.gz") as file:
            return torch.frombuffer(bytearray(file.read()), dtype=torch.uint8)[header:]

    return read("images-idx3", 16).view(-1, 1, 28, 28) / 255, read("labels-idx1", 8).long()


def worst_logits(layers: nn.ModuleList, x: Tensor, labels: Tensor, epsilon: float) -> Tensor:
    lower, upper = (x - epsilon).clamp(min=0), (x + epsilon).clamp(max=1)
    for layer in layers[:-1]:
        centre, radius = (upper + lower) / 2, (upper - lower) / 2
        if isinstance(layer, nn.Conv2d):
            centre, radius = layer(centre), functional.conv2d(radius, layer.weight.abs(), None, 2, 1)
        else:
            centre, radius = layer(centre.flatten(1)), functional.linear(radius.flatten(1), layer.weight.abs())
        lower, upper = (centre - radius).relu(), (centre + radius).relu()
    logits, weight = layers[-1]((upper + lower) / 2), layers[-1].weight
    radii = (weight - weight[labels, None]).abs() @ ((upper - lower) / 2)[..., None]
    return logits - logits.gather(1, labels[:, None]) + radii[..., 0]


def main() -> None:
    torch.manual_seed(1)
    (images, labels), (test_images, test_labels) = load("train"), load("t10k")
    steps = int(float(sys.argv[1] if len(sys.argv) > 1 else 20) * 469)
    layers = nn.ModuleList(
        [nn.Conv2d(1, 16, 4, 2, 1), nn.Conv2d(16, 32, 4, 2, 1), nn.Linear(1568, 100), nn.Linear(100, 10)]
    )
    optimizer = torch.optim.Adam(layers.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=steps, cycle_momentum=False)
    batches = [batch for _ in range(steps // 469 + 1) for batch in torch.randperm(len(images)).split(128)]

    start = time.perf_counter()
    for step, batch in enumerate(batches[:steps]):
        worst = worst_logits(layers, images[batch], labels[batch], EPSILON * min(1, step / (steps * 2 // 5)) ** 3)
        optimizer.zero_grad()
        functional.cross_entropy(worst, labels[batch]).backward()
        optimizer.step()
        schedule.step()
    seconds = time.perf_counter() - start
    with torch.no_grad():
        certified = int(((worst_logits(layers, test_images, test_labels, EPSILON) >= 0).sum(1) == 1).sum())
    print(
        f"torch certified {1e6 * seconds / steps:.0f} us a step, {seconds:.1f} s;",
        f"{certified} certified but for rounding",
    )


if __name__ == "__main__":
    main()
