"""OpenCV's UMat operations against its CPU path.

OpenCV falls back to the CPU in silence when a kernel does not build or launch, so this also counts
the launches that Weft logs during each operation.
"""

import os
import tempfile

os.environ["WEFT_LOG"] = "info"

import cv2  # noqa: E402
import numpy as np  # noqa: E402

noise = np.random.default_rng(1).integers(0, 256, (480, 640, 3), dtype=np.uint8)
colour = cv2.GaussianBlur(noise, (5, 5), 0)
gray = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
real = gray.astype(np.float32) / 255
turn = cv2.getRotationMatrix2D((320, 240), 20, 0.9)

# An input, an operation on it, and the largest difference that rounding explains.
OPERATIONS = {
    "add": (colour, lambda m: cv2.add(m, m), 0),
    "cvtColor": (colour, lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2HSV), 1),
    "GaussianBlur": (real, lambda m: cv2.GaussianBlur(m, (7, 7), 1.5), 1e-5),
    "boxFilter": (gray, lambda m: cv2.boxFilter(m, -1, (5, 5)), 1),
    "medianBlur": (gray, lambda m: cv2.medianBlur(m, 3), 0),
    "Sobel": (gray, lambda m: cv2.Sobel(m, cv2.CV_32F, 1, 0), 1e-3),
    "erode": (gray, lambda m: cv2.erode(m, np.ones((5, 5), np.uint8)), 0),
    "resize": (colour, lambda m: cv2.resize(m, (333, 217)), 1),
    "warpAffine": (real, lambda m: cv2.warpAffine(m, turn, (640, 480)), 0.05),
    "threshold": (gray, lambda m: cv2.threshold(m, 128, 255, cv2.THRESH_BINARY)[1], 0),
    "equalizeHist": (gray, cv2.equalizeHist, 1),
    "integral": (gray, cv2.integral, 0),
    "transpose": (colour, cv2.transpose, 0),
    "pyrDown": (gray, cv2.pyrDown, 1),
    "exp": (real, cv2.exp, 1e-5),
    "sumElems": (gray, cv2.sumElems, 0),
    "minMaxLoc": (real, lambda m: cv2.minMaxLoc(m)[:2], 0),
    "dft": (real, lambda m: cv2.dft(m, flags=cv2.DFT_SCALE | cv2.DFT_COMPLEX_OUTPUT), 1e-5),
    "gemm": (real[:, :480].copy(), lambda m: cv2.gemm(m, m, 1, m, 0.5), 1e-2),
}


def with_log(operation, source):
    """The operation's result on a UMat, and what was written to standard error meanwhile."""
    saved = os.dup(2)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            result = operation(cv2.UMat(source))
            result = result.get() if isinstance(result, cv2.UMat) else result
        finally:
            os.dup2(saved, 2)
            os.close(saved)
        log.seek(0)
        return result, log.read().decode()


assert cv2.ocl.useOpenCL(), "OpenCV found no OpenCL device"
problems = []
for name, (source, operation, tolerance) in OPERATIONS.items():
    result, log = with_log(operation, source)
    difference = np.abs(np.asarray(result, float) - np.asarray(operation(source), float)).max()
    if not difference <= tolerance:
        problems.append(f"{name} differs by {difference}")
    elif "weft: launch" not in log:
        problems.append(f"{name} launched no kernel")
        print(log)
assert not problems, "; ".join(problems)
print(f"{len(OPERATIONS)} operations ran on the device and agree with the CPU path")
