"""The `weft` command of the wheel, which hands over to the native one."""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    if sys.argv[1:2] == ["doctor"]:
        # As PyOpenCL does when it is imported. The doctor then asks PyOpenCL's loader too.
        pyopencl = importlib.util.find_spec("pyopencl")
        if pyopencl and pyopencl.origin:
            os.environ["PYOPENCL_HOME"] = os.path.dirname(pyopencl.origin)
    # Python ignores these, and a program under `weft run` would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / "weft", ["weft", *sys.argv[1:]])


if __name__ == "__main__":
    main()
