#!/usr/bin/env bash
# Runs a script in jobs/ with spark-submit, and exits as it does. docs/cluster.md has examples.
#
#   WSD_SPARK_ENV   a packed Python environment (conda-pack's .tar.gz) for executors that lack the dependencies
#   SPARK_HOME      the cluster's Spark; by default, the one in .venv or on PATH
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

name=$(basename "${1:-}" .py)
if [ ! -f "$root/jobs/$name.py" ]; then
    echo "Usage: $0 JOB [job options] [-- spark-submit options]" >&2
    echo "JOB is one of: $(cd "$root/jobs" && ls -- *.py | sed 's/\.py$//' | xargs)" >&2
    exit 2
fi
shift

job=() spark=() master="" mode=client
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    case $1 in
        --master) spark+=(--master "${2:?--master needs a URL}"); shift ;;
        --master=*) spark+=("$1") ;;
        *) job+=("$1") ;;
    esac
    shift
done
[ $# -eq 0 ] || { shift; spark+=("$@"); }

temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT

# spark-submit keeps only the last of a repeated option, so the user's lists are joined to ours.
py_files=$temporary/wsd_spark.zip archives=${WSD_SPARK_ENV:+$WSD_SPARK_ENV#environment} options=()
set -- ${spark[@]+"${spark[@]}"}
while [ $# -gt 0 ]; do
    case $1 in --master=* | --conf=* | --deploy-mode=* | --py-files=* | --archives=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;; esac
    case $1 in
        --py-files) py_files+=,$2; shift ;;
        --archives) archives+=${archives:+,}$2; shift ;;
        --master) master=$2; options+=("$1") ;;
        --deploy-mode) mode=$2; options+=("$1") ;;
        spark.master=*) master=${1#*=}; options+=("$1") ;;
        *) options+=("$1") ;;
    esac
    shift
done

[ ! -d "$root/.venv/bin" ] || PATH=$root/.venv/bin:$PATH
[ ! -d "$root/.venv/java" ] || export JAVA_HOME=$root/.venv/java/lib/jvm
python=${PYSPARK_DRIVER_PYTHON:-$(command -v python3)}
submit=$(command -v "${SPARK_HOME:+$SPARK_HOME/bin/}spark-submit") ||
    { echo "spark-submit was not found. Run make demo once, or set SPARK_HOME." >&2; exit 2; }
(cd "$root" && "$python" -m zipfile --create "$temporary/wsd_spark.zip" wsd_spark)

# A site's spark-defaults.conf may name the master. Otherwise no master means this machine.
site=${SPARK_CONF_DIR:-${SPARK_HOME:-/nonexistent}/conf}/spark-defaults.conf
[ -n "$master" ] || [ ! -f "$site" ] || master=$(sed -n 's/^spark\.master[[:space:]=]\{1,\}//p' "$site")
defaults=(--properties-file "$root/conf/spark-cluster.properties")
if [[ ${master:-local} == local* ]]; then
    defaults=(--properties-file "$root/conf/spark-local.properties")
    export SPARK_LOCAL_IP=${SPARK_LOCAL_IP:-127.0.0.1} PYSPARK_PYTHON=${PYSPARK_PYTHON:-$python}
fi
[ -z "$archives" ] || defaults+=(--archives "$archives")
[ -z "${WSD_SPARK_ENV:-}" ] || export PYSPARK_PYTHON=./environment/bin/python
if [ "$mode" = client ]; then
    export PYSPARK_DRIVER_PYTHON=$python
    [ -n "${WSD_SPARK_LOG:-}" ] ||
        export SPARK_SUBMIT_OPTS="-Dlog4j2.configurationFile=$root/conf/log4j2.properties ${SPARK_SUBMIT_OPTS:-}"
fi

# In the background, so that a scheduler's signal reaches Spark at once.
"$submit" "${defaults[@]}" --load-spark-defaults --py-files "$py_files" ${options[@]+"${options[@]}"} \
    "$root/jobs/$name.py" ${job[@]+"${job[@]}"} &
child=$!
trap 'kill "$child"; wait "$child"' TERM INT
wait "$child"
