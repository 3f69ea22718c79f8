"""Trains a small convolutional network to tell which quarter of a noisy picture is bright."""

import numpy as np
from tinygrad import Context, Device, Tensor, TinyJit, nn

assert Device.DEFAULT == "CL", f"tinygrad chose {Device.DEFAULT}"
random = np.random.default_rng(1)
Tensor.manual_seed(1)


def batch(size):
    labels = random.integers(0, 4, size, dtype=np.int32)
    pictures = random.normal(0, 1, (size, 1, 12, 12)).astype(np.float32)
    for picture, label in zip(pictures, labels, strict=True):
        top, left = 6 * (label // 2), 6 * (label % 2)
        picture[0, top : top + 6, left : left + 6] += 1
    return Tensor(pictures), Tensor(labels)


convolution, linear = nn.Conv2d(1, 8, 3), nn.Linear(8 * 5 * 5, 4)
optimiser = nn.optim.Adam(nn.state.get_parameters([convolution, linear]), lr=0.01)


def predict(pictures):
    return linear(convolution(pictures).relu().max_pool2d().flatten(1))


@TinyJit
def step(pictures, labels):
    optimiser.zero_grad()
    loss = predict(pictures).sparse_categorical_crossentropy(labels).backward()
    optimiser.step()
    return loss.realize()


with Context(TRAINING=1):
    losses = [step(*batch(64)).item() for _ in range(40)]
pictures, labels = batch(256)
accuracy = (predict(pictures).argmax(1) == labels).mean().item()
assert accuracy > 0.95, f"the accuracy is only {accuracy:.0%}"
print(f"the loss fell from {losses[0]:.2f} to {losses[-1]:.2f}; {accuracy:.0%} right on new data")
