"""Writes PyTorch's results for losses, optimizers, schedules, batch norm and embeddings.

usage: python tests/golden/training.py    (needs torch and safetensors)
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn, optim
from torch.nn import functional
from torch.optim import lr_scheduler

Tensors = dict[str, Tensor]
Loss = Callable[[Tensor, Tensor], Tensor]
MakeOptimizer = Callable[[Iterator[nn.Parameter]], optim.Optimizer]
MakeSchedule = Callable[[optim.Optimizer], lr_scheduler.LRScheduler]


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}/{name}": value.detach().clone() for name, value in tensors.items()}


def losses() -> Tensors:
    logits = torch.tensor([-30, -1.5, -0.25, 0, 0.5, 2, 30])
    probabilities = torch.tensor([0.001, 0.1, 0.25, 0.5, 0.6, 0.9, 0.999])
    target = torch.tensor([1, 0, 0.25, 0, 1, 0.75, 1])
    cases: dict[str, tuple[Loss, Tensor, Tensor]] = {
        "mse": (functional.mse_loss, logits, target),
        "l1": (functional.l1_loss, logits, target),
        "huber": (partial(functional.huber_loss, delta=1.25), logits, target),
        "bce": (functional.binary_cross_entropy, probabilities, target),
        "bce_with_logits": (functional.binary_cross_entropy_with_logits, logits, target),
        "cross_entropy": (functional.cross_entropy, logits, torch.tensor(4)),
    }
    results: Tensors = {}
    for name, (loss, at, wanted) in cases.items():
        x = at.clone().requires_grad_()
        value = loss(x, wanted)
        (gradient,) = torch.autograd.grad(value, x)
        results |= under(name, {"x": x, "y": wanted, "value": value, "gradient": gradient})
    return results


def warm_cosine(optimizer: optim.Optimizer) -> lr_scheduler.LRScheduler:
    rise = lr_scheduler.LinearLR(optimizer, start_factor=1 / 3, total_iters=2)
    fall = lr_scheduler.CosineAnnealingLR(optimizer, T_max=9, eta_min=0.1)
    return lr_scheduler.SequentialLR(optimizer, [rise, fall], milestones=[3])


def one_cycle(optimizer: optim.Optimizer) -> lr_scheduler.LRScheduler:
    return lr_scheduler.OneCycleLR(optimizer, optimizer.defaults["lr"], total_steps=12, cycle_momentum=False)


def factors(make: MakeSchedule) -> Tensor:
    optimizer = optim.SGD([torch.zeros(1)], lr=1)
    schedule = make(optimizer)
    found = []
    for _ in range(12):
        found.append(schedule.get_last_lr()[0])
        optimizer.step()
        schedule.step()
    return torch.tensor(found)


def train(
    net: nn.Module,
    x: Tensor,
    make: MakeOptimizer,
    *,
    steps: int = 7,
    batch: int = 4,
    schedule: MakeSchedule | None = None,
    clip: Callable[[Iterator[nn.Parameter]], object] | None = None,
) -> Tensors:
    """Fits random targets by the mean squared error, on batches in order."""
    y = torch.rand_like(net.eval()(x))
    results = {"x": x, "y": y} | under("before", net.state_dict())
    optimizer = make(net.train().parameters())
    scheduler = schedule(optimizer) if schedule else None

    def closure(inputs: Tensor, targets: Tensor) -> float:
        optimizer.zero_grad()
        loss = functional.mse_loss(net(inputs), targets)
        torch.autograd.backward(loss)
        if clip:
            clip(net.parameters())
        return loss.item()

    batches = list(zip(torch.split(x, batch), torch.split(y, batch), strict=True))
    history = []
    for step in range(steps):
        history.append(optimizer.step(partial(closure, *batches[step % len(batches)])))
        if scheduler:
            scheduler.step()
    results |= {"losses": torch.tensor(history), "evaluated": net.eval()(x)[0]}
    return results | under("after", net.state_dict())


def runs() -> dict[str, Tensors]:
    def mlp() -> tuple[nn.Module, Tensor]:
        return nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 2)), torch.randn(10, 3)

    def normed(norm: nn.Module, *shape: int) -> tuple[nn.Module, Tensor]:
        return nn.Sequential(nn.Linear(2, 2), norm, nn.Linear(2, 2)), torch.randn(11, *shape)

    sgd = partial(optim.SGD, lr=0.5)
    lbfgs = partial(optim.LBFGS, lr=0.5, max_iter=4, history_size=3)
    wolfe = partial(optim.LBFGS, max_iter=4, history_size=3, line_search_fn="strong_wolfe")
    return {
        "momentum": train(*mlp(), partial(optim.SGD, lr=0.1, momentum=0.9)),
        "nesterov": train(*mlp(), partial(optim.SGD, lr=0.1, momentum=0.9, nesterov=True, weight_decay=0.1)),
        "adam": train(*mlp(), partial(optim.Adam, lr=0.1, weight_decay=0.1)),
        "adamw": train(*mlp(), partial(optim.AdamW, lr=0.1), schedule=one_cycle),
        "rmsprop": train(*mlp(), optim.RMSprop),
        "centered": train(*mlp(), partial(optim.RMSprop, weight_decay=0.1, momentum=0.5, centered=True)),
        "clip_norm": train(*mlp(), sgd, clip=partial(nn.utils.clip_grad_norm_, max_norm=0.4)),
        "clip_value": train(*mlp(), sgd, clip=partial(nn.utils.clip_grad_value_, clip_value=0.1)),
        "lbfgs": train(*mlp(), lbfgs, steps=3, batch=10),
        "wolfe": train(*mlp(), wolfe, steps=2, batch=10),
        "norm_vector": train(*normed(nn.BatchNorm1d(2), 2), sgd),
        "norm_1d": train(*normed(nn.BatchNorm1d(3, eps=0.01, momentum=0.25), 3, 2), sgd),
        "norm_2d": train(*normed(nn.BatchNorm2d(2), 2, 3, 2), sgd),
        "embedding": train(nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 2)), torch.randint(5, (10, 4)), sgd),
    }


def main() -> None:
    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    folder = Path(__file__).parent
    tensors = losses() | {
        "step_decay": factors(partial(lr_scheduler.StepLR, step_size=5, gamma=0.5)),
        "cosine": factors(warm_cosine),
        "one_cycle": factors(one_cycle),
    }
    for name, results in runs().items():
        tensors |= under(name, results)
    save_file(tensors, folder / "training.safetensors")

    # A float32 `state_dict`, as a user would save it.
    net = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3)).float()
    for _ in range(3):
        net(torch.randn(4, 2).float())
    save_file(net.state_dict(), folder / "training_state.safetensors")


if __name__ == "__main__":
    main()
