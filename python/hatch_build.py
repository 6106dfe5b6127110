"""Builds the jars with Maven, and puts them in the wheel beside the command's launcher."""

import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Jars(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        project = Path(self.root).parent
        maven = shutil.which("mvn")
        if maven is None or not (project / "pom.xml").exists():
            raise RuntimeError("building sarm needs its whole repository, a JDK (25 or later) and Maven 3.10")
        goals = ["--batch-mode", "--quiet", "-Dmaven.test.skip", "--projects", "cli,spark", "--also-make", "package"]
        subprocess.run([maven, *goals], cwd=project, check=True)
        for jar in [project / "cli/target/sarm-cli.jar", *project.glob("cli/target/lib/*.jar")]:
            build_data["force_include"][str(jar)] = f"sarm/home/lib/{jar.name}"
        build_data["force_include"][str(project / "spark/target/sarm-spark.jar")] = "sarm/home/spark/sarm-spark.jar"
        build_data["force_include"][str(project / "cli/src/dist/bin/sarm")] = "sarm/home/bin/sarm"
        build_data["force_include"][str(project / "LICENSE")] = "sarm/LICENSE"
        # The native backend's jars are for one platform, and any Python.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
