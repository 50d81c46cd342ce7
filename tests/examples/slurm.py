"""A real one-node Slurm on loopback, with its own munge, that lasts for a block."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

PATH = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
MISSING = [n for n in ("slurmctld", "slurmd", "sbatch", "munged") if not shutil.which(n, path=PATH)]

_CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={home}/munge
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
"""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def cluster():
    """Yields the environment in which sbatch and squeue find it."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        (home / "key").write_bytes(os.urandom(128))
        (home / "key").chmod(0o600)
        facts = {"host": socket.gethostname().partition(".")[0], "user": getpass.getuser()}
        config = _CONFIG.format(home=home, ports=[_free_port(), _free_port()], **facts)
        (home / "slurm.conf").write_text(config)
        environment = {"SLURM_CONF": str(home / "slurm.conf")}
        env = os.environ | environment | {"PATH": PATH}

        def start(*command):
            process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
            stack.callback(process.kill)

        files = {"socket": "munge", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "--foreground", "--force", *(f"--{k}={home / v}" for k, v in files.items()))
        wait_until((home / "munge").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "node")
        state = ["sinfo", "--noheader", "--format=%t"]
        wait_until(lambda: subprocess.run(state, env=env, capture_output=True).stdout == b"idle\n")
        yield environment
