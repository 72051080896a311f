"""Builds the playground into `playground/dist`. It needs Node.js 20 or later, with npm, and pip."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYODIDE = HERE / "node_modules" / "pyodide"
RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
FOR_THE_BROWSER = (
    *("python-flint==0.9.0", "numpy==2.6.0", "hypothesis==6.179.0"),
    *("sortedcontainers==2.4.0", "click==8.5.1", "lark==1.3.1"),
)
UNUSED = (
    *("bin", "share", "yaml/*.so", "yaml/*.pyd", "numpy/**/tests", "numpy/f2py", "flint/test"),
    *("numpy/_core/include", "numpy/_core/lib", "**/*.pyi", "**/*.pxd", "**/*.a"),
)


def run(program, *arguments):
    found = shutil.which(program) or sys.exit(f"the playground's build needs {program}")
    if subprocess.run([found, *map(str, arguments)], cwd=HERE).returncode:
        sys.exit(f"the playground was not built, since {program} failed")


def install_packages(site):
    about = json.loads((PYODIDE / "pyodide-lock.json").read_text())["info"]
    pip = "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", site
    browser = (
        *("--platform", f"pyemscripten_{about['abi_version']}_wasm32", "--only-binary", ":all:"),
        *("--python-version", about["python"], "--ignore-requires-python"),
    )
    run(sys.executable, *pip, *browser, *FOR_THE_BROWSER)
    run(sys.executable, *pip, "PyYAML>=6", HERE.parent)  # PyYAML works without its compiled part
    for pattern in (*UNUSED, "*.dist-info/direct_url.json"):
        for path in list(site.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def build(dist):
    run("npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error")
    shutil.rmtree(dist, ignore_errors=True)
    (dist / "pyodide").mkdir(parents=True)
    for name in (*RUNTIME, "pyodide-lock.json"):
        shutil.copy(PYODIDE / name, dist / "pyodide")
    for name in ("index.html", "worker.js"):
        shutil.copy(HERE / "src" / name, dist)
    bundle = "--bundle", "--minify", "--format=esm", "--log-level=warning", f"--outdir={dist}"
    run("npx", "--no", "--", "esbuild", "src/main.js", "src/style.css", *bundle)
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch)
        install_packages(site)
        run("node", "prepare.js", site, HERE.parent / "docs", dist)
        with zipfile.ZipFile(dist / "packages.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(site.rglob("*")):
                archive.write(path, path.relative_to(site))


if __name__ == "__main__":
    build(HERE / "dist")
    print("Built. To serve it: python3 -m http.server --bind localhost --directory playground/dist")
