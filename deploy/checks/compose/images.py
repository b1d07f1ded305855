"""The images that a run builds on. Whatever is built on them inherits its label, by which it is removed."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from checks.process import DEPLOY, FIXTURES, attempt, run
from checks.verdict import step

STAND_IN = Path(__file__).with_name("stand-in")


@contextmanager
def base_images(project: str, programs: Path | None) -> Iterator[dict[str, str]]:
    """Gives the variables that make the Compose files use these images, so that nothing is pulled."""
    debian, rust, fixtures = (f"{project}-{name}" for name in ("debian", "rust", "fixtures"))
    label = f"devkit.check={project}"
    with ExitStack() as cleanup:
        origin = present("DEBIAN_IMAGE")
        if origin is None:
            origin = f"{project}-minimal"
            cleanup.callback(attempt, "docker", "image", "rm", origin)
            with step("a stand-in for the Debian image is built"):
                run(STAND_IN, "debian", origin)
        cleanup.callback(attempt, "docker", "image", "prune", "--all", "--force", "--filter", f"label={label}")
        run("docker", "build", "--tag", debian, "-", stdin=f"FROM {origin}\nLABEL {label}")

        network = "none" if is_stand_in(debian) else "default"
        environment = {**os.environ, "CHECK_BUILD_NETWORK": network}
        if programs is not None:
            with step(f"the programs in {programs} stand in for the compiler's"):
                run(STAND_IN, "programs", rust, debian, programs, env=environment)
        elif official := present("RUST_IMAGE"):
            network = "default"
            run("docker", "build", "--tag", rust, "-", stdin=f"FROM {official}\nLABEL {label}")
        else:
            with step("a stand-in for the Rust image is built"):
                run(STAND_IN, "rust", rust, debian, env=environment)
        with step("the trace receiver and the web site are built"):
            options = ["--force-rm", "--network", network, "--build-arg", f"DEBIAN_IMAGE={debian}"]
            run("docker", "build", *options, "--tag", fixtures, FIXTURES)
        yield {"DEBIAN_IMAGE": debian, "RUST_IMAGE": rust, "CHECK_FIXTURES": fixtures, "CHECK_BUILD_NETWORK": network}


def present(argument: str) -> str | None:
    """The image that a variable, or else the Dockerfile, gives for a build argument, if the engine has it."""
    defaults = dict(re.findall(r"^ARG (\w+)=(\S+)$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE))
    image = os.environ.get(argument) or defaults[argument]
    return image if attempt("docker", "image", "inspect", image).returncode == 0 else None


def is_stand_in(image: str) -> bool:
    return run("docker", "image", "inspect", "--format", '{{index .Config.Labels "devkit.stand-in"}}', image) == "true"
