from pathlib import Path


def peak_mb(pid="self"):
    """As Linux shows it. `getrusage` would count the peak of the process that started this one."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int((status.partition("VmHWM:")[2].split() or [0])[0]) / 1024  # an ended process shows none
