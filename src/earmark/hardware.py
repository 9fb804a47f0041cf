"""Names and gauges for the machine that timings come from."""

import os
import platform
import re
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
import pynvml

_CUDA_NAME = """
import ctypes, sys
cuda = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
card, name = ctypes.c_int(), ctypes.create_string_buffer(256)
if not (cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(card), int(sys.argv[1]))):
    cuda.cuDeviceGetName(name, len(name), card)
print(name.value.decode())
"""


def usable_cores() -> int:
    """Returns how many cores this process may use.

    Ray and batch schedulers state a process's share of the cores in OMP_NUM_THREADS.
    """
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(share) or cores) if share.isdecimal() else cores


@cache
def cpu_name() -> str:
    if sys.platform == "linux":
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return next(
            (x.partition(":")[2].strip() for x in lines if x.startswith("model name")), platform.machine()
        )
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    return platform.processor()


@cache
def gpu_names() -> tuple[str, ...]:
    """Lists this machine's NVIDIA GPUs without loading CUDA, or none if all are hidden."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return ()
    try:
        pynvml.nvmlInit()
        return tuple(pynvml.nvmlDeviceGetName(handle) for handle in _gpus())
    except pynvml.NVMLError:
        return ()


def describe_machine(device: str = "cpu") -> str:
    """Names the processor and, after a semicolon, the GPU that `device` means.

    Local timings are ranked only among systems with the same processor part.
    """
    processor = f"{cpu_name()}, {usable_cores()} cores"
    kind, _, index = device.partition(":")
    return f"{processor}; {_cuda_name(int(index or 0))}" if kind == "cuda" else processor


@cache
def _cuda_name(index: int) -> str:
    """Asks CUDA for the name of the GPU with this index.

    Only CUDA knows which card an index means: it hides some, and orders the rest otherwise than NVML.

    It is asked in another process, since one that has started CUDA cannot safely fork.
    """
    asked = subprocess.run([sys.executable, "-I", "-c", _CUDA_NAME, str(index)], capture_output=True)
    return asked.stdout.decode(errors="replace").strip() or f"GPU {index}"


def process_family(pid: int) -> list[psutil.Process]:
    """Returns a process and all its descendants, or nothing if it has ended."""
    try:
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []


def has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True


def kill_family(pid: int) -> None:
    """Kills a process that leads its own group, and all its descendants."""
    for process in process_family(pid):
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def peak_ram_bytes(pid: int) -> int:
    """Returns the most memory that a process has held, by the kernel's record, or 0 if there is none."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0


def vram_bytes(pids: set[int]) -> int:
    """Returns the GPU memory that these processes hold now, or 0 if the driver does not say."""
    if not gpu_names():
        return 0
    try:
        users = [user for gpu in _gpus() for user in pynvml.nvmlDeviceGetComputeRunningProcesses(gpu)]
    except (pynvml.NVMLError, pynvml.NVMLLibraryMismatchError):  # An old driver raises the second.
        return 0
    return sum(user.usedGpuMemory or 0 for user in users if user.pid in pids)


def _gpus() -> list[object]:
    return [pynvml.nvmlDeviceGetHandleByIndex(index) for index in range(pynvml.nvmlDeviceGetCount())]
