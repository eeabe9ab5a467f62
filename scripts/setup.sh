#!/usr/bin/env bash
# Usage: scripts/setup.sh EXTRAS. Makes .venv with the package and those extras, and sees that Spark has Java.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}

if [ ! -x .venv/bin/pip ]; then
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        { echo "Install Python 3.11 or later, or name it: make PYTHON=python3.12" >&2; exit 1; }
    "$python" -m venv .venv
fi

java_is_recent() {
    local version
    version=$("$1" -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p') && [ "${version:-0}" -ge 17 ]
}
if ! java_is_recent "${JAVA_HOME:+$JAVA_HOME/bin/}java" && ! java_is_recent .venv/java/lib/jvm/bin/java; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        { echo "Install Java 17 or later, such as Debian's openjdk-17-jre-headless." >&2; exit 1; }
    "$conda" create --quiet --yes --prefix "$PWD/.venv/java" --override-channels --channel conda-forge openjdk=17
fi

stamp=.venv/installed-$1
if [ ! -e "$stamp" ] || [ pyproject.toml -nt "$stamp" ] || [ constraints.txt -nt "$stamp" ]; then
    echo "Installing wsd_spark[$1] in .venv" >&2
    .venv/bin/pip install --quiet --constraint constraints.txt --editable ".[$1]"
    touch "$stamp"
fi
