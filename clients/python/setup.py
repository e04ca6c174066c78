"""Adds rankmask.v1, generated from the repository's .proto files, to the built package."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

PROTO_ROOT = Path(__file__).resolve().parents[2] / "proto"


class BuildWithProtos(build_py):
    def run(self) -> None:
        super().run()
        plugin = shutil.which("grpc_python_plugin")
        if plugin is None or shutil.which("protoc") is None:
            raise SystemExit("Building needs protoc and its gRPC plugin (protobuf-compiler-grpc).")
        outputs = [f"--{kind}_out={self.build_lib}" for kind in ("python", "pyi", "grpc_python")]
        protos = sorted(map(str, PROTO_ROOT.rglob("*.proto")))
        options = [f"--proto_path={PROTO_ROOT}", f"--plugin=protoc-gen-grpc_python={plugin}"]
        subprocess.run(["protoc", *options, *outputs, *protos], check=True)
        Path(self.build_lib, "rankmask/v1/__init__.py").touch()


setup(cmdclass={"build_py": BuildWithProtos}, package_data={"rankmask": ["py.typed"]})
