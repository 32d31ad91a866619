"""Installs a test app's pinned packages."""

import subprocess

from filelock import FileLock


def install_packages(folder):
    """Run `npm ci` in a folder, unless its packages are newer than its lock file. Other workers wait for it."""
    installed = folder / "node_modules" / ".package-lock.json"
    with FileLock(str(folder / ".npm-ci.lock")):
        if not installed.exists() or installed.stat().st_mtime < (folder / "package-lock.json").stat().st_mtime:
            subprocess.run(["npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts"], cwd=str(folder), check=True)
