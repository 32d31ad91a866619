"""Installs a test app's pinned packages."""

import subprocess


def install_packages(folder):
    """Run `npm ci` in a folder, unless its packages are newer than its lock file."""
    installed = folder / "node_modules" / ".package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (folder / "package-lock.json").stat().st_mtime:
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts"], cwd=str(folder), check=True)
