"""Real servers on loopback, started and stopped by the tests."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import requests

from adnoun.io.jars import java_home, spark_home

HOST = "127.0.0.1"
ROOT = Path(__file__).resolve().parents[2]


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in sockets]


def wait_until(condition, what, seconds=180):
    for _ in range(10 * seconds):
        with suppress(OSError, psutil.Error):
            if found := condition():
                return found
        time.sleep(0.1)
    raise TimeoutError(f"gave up waiting for {what}")


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def running(command, log, **options):
    with open(log, "w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    try:
        yield process
    finally:
        kill_tree(process.pid)
        process.wait()


@contextmanager
def mlflow_server(folder, port):
    """Yields its address."""
    command = [sys.executable, "-m", "mlflow", "server", "--host", HOST, "--port", port, "--workers", 1]
    command += ["--backend-store-uri", f"sqlite:///{folder}/mlflow.db"]
    command += ["--artifacts-destination", folder / "artifacts"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    address = f"http://{HOST}:{port}"
    with running(command, folder / "mlflow.log", env=environment, cwd=folder):
        wait_until(lambda: requests.get(f"{address}/health", timeout=5).ok, "MLflow")
        yield address


@contextmanager
def s3_server(program, folder, key, secret):
    """SeaweedFS. Yields the environment variables that reach it."""
    identity = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}]}
    identity["actions"] = ["Admin", "Read", "Write", "List"]
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    flags = [f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    command = [program, "server", f"-dir={folder}", f"-ip={HOST}", f"-ip.bind={HOST}", "-s3"]
    command += [f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=256", "-volume.max=32"]
    command += [f"{flag}={port}" for flag, port in ports.items()]
    address = f"http://{HOST}:{ports['-s3.port']}"
    with running(command, folder / "s3.log", cwd=folder):
        wait_until(lambda: requests.get(f"{address}/status", timeout=5).ok, "the S3 server")
        yield {
            "AWS_ENDPOINT_URL": address,
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_REGION": "us-east-1",
        }


def spark_environment():
    return {"SPARK_HOME": str(spark_home()), "JAVA_HOME": str(java_home()), "SPARK_LOCAL_IP": HOST}


def discard_executor_files(folder):
    """Each executor leaves 2 GB behind: its jars and its unpacked environment."""
    for application in folder.glob("*/app-*"):
        shutil.rmtree(application, ignore_errors=True)


def private_properties(home):
    """Run the lines of docs/clusters.md that make the file with the secret."""
    [recipe] = re.findall(r"```sh\n(PRIVATE=.*?)```", (ROOT / "docs/clusters.md").read_text(), re.DOTALL)
    subprocess.run(["sh", "-ec", recipe], cwd=ROOT, env=os.environ | {"HOME": str(home)}, check=True)
    return home / ".adnoun-cluster.properties"


@contextmanager
def standalone_cluster(folder, environment, wrapper=(), workers=("first", "second")):
    """A master and workers of one core, started as docs/clusters.md says.

    Yields the master's URL, the properties file with the secret, and the processes, the master's first.
    """
    [port] = free_ports(1)
    url, launcher = f"spark://{HOST}:{port}", spark_home() / "bin" / "spark-class"
    environment = environment | spark_environment() | {"SPARK_LOCAL_DIRS": str(folder / "scratch")}
    private, log = private_properties(folder), folder / "master.log"
    options = ["--properties-file", private, "--host", HOST, "--webui-port", 0]
    with ExitStack() as stack:
        stack.callback(discard_executor_files, folder)
        stack.callback(shutil.rmtree, folder / "scratch", ignore_errors=True)
        master = [launcher, "org.apache.spark.deploy.master.Master", *options, "--port", port]
        processes = [stack.enter_context(running(master, log, env=environment, cwd=folder))]
        wait_until(lambda: "ALIVE" in log.read_text(), "the Spark master")
        for name in workers:
            worker = [*wrapper, launcher, "org.apache.spark.deploy.worker.Worker", *options, "--cores", 1]
            worker += ["--memory", "2g", "--work-dir", folder / name, url]
            processes.append(
                stack.enter_context(running(worker, folder / f"{name}.log", env=environment, cwd=folder))
            )
        wait_until(lambda: log.read_text().count("Registering worker") >= len(workers), "the workers")
        yield url, private, processes
