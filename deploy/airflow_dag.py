"""Rebuild the senses every month, then tag a corpus with them. For Airflow 3."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

SUBMIT, SPARK, MODEL = "/opt/wsd_spark/submit.sh", "-- --master yarn --num-executors 16", "s3://senses/en"

# A retried build resumes from its last round, and retried tagging from its finished parts.
with DAG(
    "senses", start_date=datetime(2027, 1, 1), schedule="@monthly", max_active_runs=1, default_args={"retries": 2}
):
    build = BashOperator(
        task_id="build",
        bash_command=f"{SUBMIT} build s3://dumps/enwiki --config /opt/wsd_spark/conf/enwiki.toml --out {MODEL} {SPARK}",
    )
    tag = BashOperator(task_id="tag", bash_command=f"{SUBMIT} tag {MODEL} s3://corpus --out s3://senses/tags {SPARK}")
    build >> tag
