"""Beside other programs of the C4.5 family, where they are installed: Weka's J48 and c50py."""

import argparse
import shutil
import subprocess
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import heading, race, row
from workloads import satimage, synthetic

import disjunct

WEKA = Path("/usr/share/java/weka.jar")  # where Debian's weka package puts it


def j48_seconds(X, y):
    """The building time that Weka itself reports, so without starting Java or reading the file."""
    with TemporaryDirectory() as folder:
        header = [f"@attribute x{place} numeric" for place in range(X.shape[1])]
        header = "\n".join(["@relation r", *header, "@attribute y {0,1}", "@data"])
        np.savetxt(
            path := Path(folder, "t.arff"),
            np.column_stack([X, y]),
            "%.17g",
            ",",
            header=header,
            comments="",
        )
        command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", "-t", path, "-no-cv"]
        printed = subprocess.check_output(command, text=True)
    return float(printed.split("Time taken to build model:")[1].split()[0])


def compare(peer, name, X, y, seconds):
    ours = race(partial(disjunct.C45Classifier().fit, X, y))[0].seconds
    row(peer, name, f"{ours:.3g} s", f"{seconds:.3g} s", f"{seconds / ours:.0f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    n = 10_000 if parser.parse_args().quick else 100_000
    heading("Peer", "Workload", "disjunct", "Peer", "Speed-up")
    if WEKA.exists() and shutil.which("java"):
        for name, data in {
            "satimage": satimage(),
            f"synthetic({n:,}, 20)": synthetic(n, 20),
        }.items():
            compare("J48", name, *data, j48_seconds(*data))
    else:
        row("J48", "not installed", "", "", "")
    if find_spec("c50py"):
        from c50py import C5Classifier

        for name in ("haberman", "pima", "sonar"):
            X, y = disjunct.load_dataset(name)
            X = X.to_numpy()
            compare("c50py", name, X, y, race(partial(C5Classifier().fit, X, y))[0].seconds)
    else:
        row("c50py", "not installed", "", "", "")
